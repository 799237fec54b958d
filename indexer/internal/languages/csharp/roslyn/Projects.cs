using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Xml;
using System.Xml.Linq;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;

// Projects compiles a workspace's projects as they are asked for. A project file is only read, as XML:
// no target runs, nothing is restored, and no analyser or generator is loaded. A source belongs to the nearest one above it.
sealed class Projects
{
    const string ImplicitUsings = "System System.Collections.Generic System.IO System.Linq System.Net.Http System.Threading System.Threading.Tasks";

    readonly string root;
    readonly MetadataReference[] libraries;
    readonly Dictionary<string, string> projectFiles; // by folder
    readonly ILookup<string, string> sources; // by their project's folder
    readonly Dictionary<string, CSharpCompilation?> compilations = [];

    public Projects(string root, string[] libraryFolders)
    {
        this.root = root;
        libraries = [.. libraryFolders.SelectMany(folder => Directory.GetFiles(folder, "*.dll")).Select(file => MetadataReference.CreateFromFile(file))];
        EnumerationOptions below = new() { RecurseSubdirectories = true, AttributesToSkip = FileAttributes.Hidden | FileAttributes.ReparsePoint, MatchCasing = MatchCasing.CaseInsensitive };
        projectFiles = Directory.GetFiles(root, "*.csproj", below).Order().DistinctBy(Path.GetDirectoryName).ToDictionary(file => Path.GetDirectoryName(file)!);
        sources = Directory.GetFiles(root, "*.cs", below).Order().ToLookup(FolderOf);
    }

    public SemanticModel? ModelOf(string file)
    {
        CSharpCompilation compilation = Compile(FolderOf(file))!;
        return compilation.SyntaxTrees.FirstOrDefault(tree => tree.FilePath == file) is SyntaxTree found ? compilation.GetSemanticModel(found) : null;
    }

    IEnumerable<string> FoldersAbove(string file)
    {
        for (string? folder = Path.GetDirectoryName(file); folder != null && folder.Length >= root.Length; folder = Path.GetDirectoryName(folder))
            yield return folder;
    }

    string FolderOf(string file) => FoldersAbove(file).FirstOrDefault(projectFiles.ContainsKey, root);

    // Compile returns null for a project that refers to itself, at any remove.
    CSharpCompilation? Compile(string folder)
    {
        if (!compilations.TryAdd(folder, null))
            return compilations[folder];
        XElement[] elements = projectFiles.TryGetValue(folder, out string? project)
            ? [.. FoldersAbove(project).Select(above => Path.Join(above, "Directory.Build.props")).Where(File.Exists).Take(1).Append(project).SelectMany(ElementsOf)]
            : [];
        IEnumerable<XElement> Named(string name) => elements.Where(element => element.Name.LocalName == name);
        IEnumerable<string> Included(string name) => Named(name).Select(element => (string?)element.Attribute("Include")).OfType<string>();

        IEnumerable<string> constants = Named("DefineConstants").Where(IsUnconditional).SelectMany(element => element.Value.Split(';', StringSplitOptions.TrimEntries));
        CSharpParseOptions options = new(LanguageVersion.Preview, preprocessorSymbols: [.. FrameworkConstants(), .. constants.Where(SyntaxFacts.IsValidIdentifier)]);
        IEnumerable<string> usings = Included("Using").Concat(Named("ImplicitUsings").Any(element => element.Value is "enable" or "true") ? ImplicitUsings.Split(' ') : []);
        string assembly = Named("AssemblyName").LastOrDefault()?.Value ?? Path.GetFileNameWithoutExtension(project ?? "sources");
        string preamble = string.Concat(usings.Select(name => $"global using global::{name};"))
            + string.Concat(Included("InternalsVisibleTo").Select(friend => $"[assembly: System.Runtime.CompilerServices.InternalsVisibleTo({SymbolDisplay.FormatLiteral(friend, true)})]"));
        IEnumerable<CompilationReference> references = Included("ProjectReference")
            .Select(path => Path.GetDirectoryName(Path.GetFullPath(path.Replace('\\', '/'), folder))!)
            .Where(projectFiles.ContainsKey).Select(Compile).OfType<CSharpCompilation>()
            .SelectMany(other => other.References.OfType<CompilationReference>().Append(other.ToMetadataReference()));

        return compilations[folder] = CSharpCompilation.Create(assembly,
            [CSharpSyntaxTree.ParseText(preamble, options), .. sources[folder].Select(file => CSharpSyntaxTree.ParseText(File.ReadAllText(file), options, file))],
            [.. libraries, .. references.DistinctBy(reference => reference.Compilation)],
            new CSharpCompilationOptions(OutputKind.DynamicallyLinkedLibrary, allowUnsafe: true));
    }

    static bool IsUnconditional(XElement element) => element.AncestorsAndSelf().All(outer => outer.Attribute("Condition") == null);

    // FrameworkConstants are those of a debug build for the SDK's own framework.
    static IEnumerable<string> FrameworkConstants() =>
        ["DEBUG", "TRACE", "NET", "NETCOREAPP", "NETCOREAPP3_0_OR_GREATER", "NETCOREAPP3_1_OR_GREATER", .. Enumerable.Range(5, Environment.Version.Major - 4).Select(major => $"NET{major}_0_OR_GREATER")];

    static IEnumerable<XElement> ElementsOf(string file)
    {
        try
        {
            return XDocument.Parse(File.ReadAllText(file)).Descendants();
        }
        catch (XmlException)
        {
            return []; // health names the file already, and its sources still compile
        }
    }
}
