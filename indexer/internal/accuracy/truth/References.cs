// Writes a SCIP index of the C# below the current folder, from Roslyn's "find all references" on each
// declaration. roleindex asks the other way round, from each use. The arguments are folders of libraries.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.FindSymbols;

Project project = new AdhocWorkspace().AddProject("code", LanguageNames.CSharp)
    .WithCompilationOptions(new CSharpCompilationOptions(OutputKind.DynamicallyLinkedLibrary, allowUnsafe: true))
    .WithParseOptions(new CSharpParseOptions(LanguageVersion.Preview, preprocessorSymbols: ["DEBUG", "TRACE", "NET", "NET5_0_OR_GREATER"]))
    .WithMetadataReferences(args.SelectMany(folder => Directory.GetFiles(folder, "*.dll")).Select(file => MetadataReference.CreateFromFile(file)));
Dictionary<string, List<byte>> documents = [];
foreach (string file in Directory.GetFiles(".", "*.cs", SearchOption.AllDirectories))
{
    string path = Path.GetRelativePath(".", file);
    project = project.AddDocument(path, File.ReadAllText(file), filePath: path).Project;
    documents[path] = [.. Text(1, path)];
}

Compilation compilation = (await project.GetCompilationAsync())!;
IEnumerable<ISymbol> declared = compilation.SyntaxTrees
    .Select(tree => compilation.GetSemanticModel(tree))
    .SelectMany(model => model.SyntaxTree.GetRoot().DescendantNodes().Select(node => model.GetDeclaredSymbol(node)))
    .OfType<ISymbol>()
    .Where(symbol => symbol is INamedTypeSymbol or IFieldSymbol or IPropertySymbol or IEventSymbol or IMethodSymbol { AssociatedSymbol: null })
    .Where(symbol => symbol.Locations.Any(location => location.IsInSource) && symbol.ContainingType is not { IsAnonymousType: true } and not { IsTupleType: true });
Dictionary<ISymbol, List<byte>> relationships = declared.Distinct(SymbolEqualityComparer.Default).ToDictionary(symbol => symbol, _ => new List<byte>(), SymbolEqualityComparer.Default);

foreach (ISymbol symbol in relationships.Keys)
{
    foreach (Location location in symbol.Locations)
        Occurs(symbol, location, roles: 1);
    foreach (ReferencedSymbol found in await SymbolFinder.FindReferencesAsync(symbol, project.Solution))
        foreach (ReferenceLocation use in found.Locations.Where(use => !use.IsImplicit && !use.IsCandidateLocation && Name(found.Definition) == Name(symbol)))
            if (!use.Location.SourceTree!.GetRoot().FindToken(use.Location.SourceSpan.Start, findInsideTrivia: true).IsPartOfStructuredTrivia())
                Occurs(symbol, use.Location, roles: 0);
    IEnumerable<ISymbol> below = symbol is INamedTypeSymbol type
        ? [.. await SymbolFinder.FindDerivedClassesAsync(type, project.Solution), .. await SymbolFinder.FindImplementationsAsync(type, project.Solution), .. await SymbolFinder.FindDerivedInterfacesAsync(type, project.Solution)]
        : [.. await SymbolFinder.FindOverridesAsync(symbol, project.Solution), .. await SymbolFinder.FindImplementationsAsync(symbol, project.Solution)];
    foreach (ISymbol derived in below)
        relationships.GetValueOrDefault(derived.OriginalDefinition)?.AddRange(Field(4, [.. Text(1, Name(symbol)), .. Number(3, 1)]));
}
foreach ((ISymbol symbol, List<byte> related) in relationships)
    documents[symbol.Locations[0].SourceTree!.FilePath].AddRange(Field(3, [.. Text(1, Name(symbol)), .. related]));
using Stream output = Console.OpenStandardOutput();
output.Write([.. Field(1, []), .. documents.Values.SelectMany(document => Field(2, [.. document, .. Number(6, 2)]))]);

void Occurs(ISymbol symbol, Location location, int roles)
{
    FileLinePositionSpan span = location.GetLineSpan();
    byte[] range = [.. Varint(span.StartLinePosition.Line), .. Varint(span.StartLinePosition.Character), .. Varint(span.EndLinePosition.Line), .. Varint(span.EndLinePosition.Character)];
    documents[span.Path].AddRange(Field(2, [.. Field(1, range), .. Text(2, Name(symbol)), .. Number(3, roles)]));
}

static string Name(ISymbol symbol)
{
    Location place = symbol.OriginalDefinition.Locations.FirstOrDefault() ?? Location.None;
    return $"roslyn . . . `{place.SourceTree?.FilePath} {place.SourceSpan.Start}`" + symbol switch { IMethodSymbol => "().", INamedTypeSymbol => "#", _ => "." };
}

static byte[] Varint(int value) => value < 128 ? [(byte)value] : [(byte)(value | 128), .. Varint(value >> 7)];
static byte[] Number(int field, int value) => [.. Varint(field << 3), .. Varint(value)];
static byte[] Field(int field, byte[] content) => [.. Varint(field << 3 | 2), .. Varint(content.Length), .. content];
static byte[] Text(int field, string text) => Field(field, Encoding.UTF8.GetBytes(text));
