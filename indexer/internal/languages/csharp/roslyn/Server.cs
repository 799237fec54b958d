// The little of LSP that roleindex asks for, answered by Roslyn. The arguments are folders of reference assemblies.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text;
using System.Text.Json.Nodes;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Text;

using Stream input = new BufferedStream(Console.OpenStandardInput()), output = Console.OpenStandardOutput();
Projects? projects = null;
SemanticModel? model = null;
while (Receive() is JsonNode message)
{
    JsonNode? given = message["params"];
    JsonNode? result = null;
    switch ((string?)message["method"])
    {
        case "initialize":
            projects = new Projects(LocalPath(given!["rootUri"]), args);
            result = new JsonObject { ["capabilities"] = new JsonObject() };
            break;
        case "textDocument/didOpen":
            model = projects!.ModelOf(LocalPath(given!["textDocument"]!["uri"]));
            break;
        case "textDocument/definition" when model != null:
            result = Places(Definitions(model, TokenAt(model, given!["position"]!)));
            break;
        case "textDocument/declaration" when model != null:
            result = Places(Declared(model, TokenAt(model, given!["position"]!)) is ISymbol member ? Overridden(member) : []);
            break;
    }
    if (message["id"] is JsonNode id)
    {
        byte[] body = Encoding.UTF8.GetBytes(new JsonObject { ["jsonrpc"] = "2.0", ["id"] = id.DeepClone(), ["result"] = result }.ToJsonString());
        output.Write([.. Encoding.ASCII.GetBytes($"Content-Length: {body.Length}\r\n\r\n"), .. body]);
    }
}

JsonNode? Receive()
{
    StringBuilder header = new();
    while (header.Length < 4 || header[^1] != '\n' || header[^3] != '\n')
    {
        int next = input.ReadByte();
        if (next < 0)
            return null;
        header.Append((char)next);
    }
    byte[] body = new byte[int.Parse(header.ToString().Split(':', '\r')[1])];
    input.ReadExactly(body);
    return JsonNode.Parse(body);
}

static string LocalPath(JsonNode? uri) => Uri.UnescapeDataString(((string)uri!)["file://".Length..]);

static SyntaxToken TokenAt(SemanticModel model, JsonNode position)
{
    TextLineCollection lines = model.SyntaxTree.GetText().Lines;
    int offset = lines[Math.Min((int)position["line"]!, lines.Count - 1)].Start + (int)position["character"]!;
    SyntaxToken token = model.SyntaxTree.GetRoot().FindToken(Math.Min(offset, model.SyntaxTree.Length));
    return token.SpanStart == offset ? token : default; // else it is in a branch of #if that is off
}

static ISymbol? Declared(SemanticModel model, SyntaxToken token) => token.Parent is SyntaxNode node ? model.GetDeclaredSymbol(node) : null;

static IEnumerable<ISymbol?> Definitions(SemanticModel model, SyntaxToken token)
{
    if (token.Parent is not SyntaxNode name)
        return [];
    SyntaxNode whole = name.Parent is QualifiedNameSyntax qualified && qualified.Right == name ? qualified : name;
    ISymbol? named = model.GetSymbolInfo(name).Symbol ?? Declared(model, token);
    return whole.Parent switch
    {
        AttributeSyntax => [named?.ContainingType],
        ObjectCreationExpressionSyntax creation when creation.Type == whole && model.GetSymbolInfo(creation).Symbol is { IsImplicitlyDeclared: false } constructor => [named, constructor],
        _ => [named is IMethodSymbol { MethodKind: MethodKind.Constructor, IsImplicitlyDeclared: true } ? named.ContainingType : named],
    };
}

static IEnumerable<ISymbol?> Overridden(ISymbol member) =>
    (member.ContainingType?.AllInterfaces ?? []).SelectMany(contract => contract.GetMembers())
        .Where(required => SymbolEqualityComparer.Default.Equals(member.ContainingType!.FindImplementationForInterfaceMember(required), member))
        .Append<ISymbol?>(member switch { IMethodSymbol m => m.OverriddenMethod, IPropertySymbol p => p.OverriddenProperty, IEventSymbol e => e.OverriddenEvent, _ => null });

static JsonArray Places(IEnumerable<ISymbol?> symbols) =>
    [.. symbols.OfType<ISymbol>().Where(symbol => symbol.Kind is not (SymbolKind.ErrorType or SymbolKind.Namespace or SymbolKind.DynamicType)).Select(Place)];

static JsonNode Place(ISymbol symbol)
{
    symbol = (symbol as IMethodSymbol)?.ReducedFrom ?? symbol.OriginalDefinition;
    FileLinePositionSpan? span = ((symbol as IMethodSymbol)?.PartialImplementationPart ?? symbol).Locations.FirstOrDefault(location => location.IsInSource)?.GetLineSpan();
    LinePosition start = span?.StartLinePosition ?? default;
    return new JsonObject
    {
        ["uri"] = span == null ? "metadata:" : "file://" + string.Join('/', span.Value.Path.Split('/').Select(Uri.EscapeDataString)),
        ["range"] = new JsonObject { ["start"] = new JsonObject { ["line"] = start.Line, ["character"] = start.Character } },
    };
}
