using System.Reflection;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;
using System.Text;

/// <summary>
/// Changes the game's API in the image of its assembly, as a patch would, without a separate build for each change. The
/// game's own code refers to rows of the metadata instead of names, and keeps working.
/// </summary>
internal sealed class Patch
{
    private readonly byte[] _original;
    private readonly PEReader _file;
    private readonly MetadataReader _metadata;
    private int _roomUsed;

    public Patch(string assembly)
    {
        _original = File.ReadAllBytes(assembly);
        _file = new PEReader(new MemoryStream(_original));
        _metadata = _file.GetMetadataReader();
        Image = [.. _original];
    }

    public byte[] Image { get; }

    /// <summary>Whether there is a "Type" or a "Type.Member" of this name.</summary>
    public bool Has(string name) => Rows(name).Count > 0;

    /// <summary>Whether the game's code has the name of the node at which this path ends.</summary>
    public bool HasNode(string path) =>
        path.Split('/')[^1].TrimStart('%') is { Length: > 1 } name && _original.AsSpan().IndexOf<byte>([(byte)((2 * name.Length) + 1), .. Encoding.Unicode.GetBytes(name)]) >= 0;

    /// <summary>Makes the name start one letter later. A name of one letter starts one letter earlier, within some longer name.</summary>
    public void Rename(string name)
    {
        foreach (Row row in Rows(name))
        {
            int heap = HeapStart(HeapIndex.String), offset = MetadataTokens.GetHeapOffset(row.Name) + 1;
            if (_metadata.GetString(row.Name) is [char only])
            {
                offset = Enumerable.Range(0, _metadata.GetHeapSize(HeapIndex.String)).First(at =>
                    char.IsAsciiLetterLower((char)_original[heap + at]) && _original[heap + at + 1] == only && _original[heap + at + 2] == 0);
            }
            Write(row.Handle, row.NameColumn, HeapIndex.String, offset);
        }
    }

    /// <summary>Whether this names methods, and none of the game's own code would break if their parameters changed.</summary>
    public bool CanAddParameter(string name) => Rows(name).TrueForAll(row =>
        row.Handle.Kind == HandleKind.MethodDefinition
        && !IsVirtual(row)
        && _metadata.GetMethodDefinition((MethodDefinitionHandle)row.Handle).GetGenericParameters().Count == 0
        && !IsCalled(row));

    /// <summary>Gives each overload a further parameter, a required int (ECMA-335, II.23.2.1).</summary>
    public void AddParameter(string name)
    {
        // The heap cannot grow, so new signatures are written over the filler that Game.csproj puts into it.
        int heap = HeapStart(HeapIndex.Blob), room = _original.AsSpan(heap).IndexOf("~~~~~~~~"u8);
        foreach (Row row in Rows(name))
        {
            byte[] old = _metadata.GetBlobBytes(_metadata.GetMethodDefinition((MethodDefinitionHandle)row.Handle).Signature);
            byte[] blob = [(byte)(old.Length + 1), old[0], (byte)(old[1] + 1), .. old[2..], (byte)SignatureTypeCode.Int32];
            blob.CopyTo(Image, heap + room + _roomUsed);
            Write(row.Handle, row.NameColumn + IndexSize(HeapIndex.String), HeapIndex.Blob, room + _roomUsed);
            _roomUsed += blob.Length;
        }
    }

    /// <summary>A member is looked for where a mod would find it: in the type and its bases, or else in its subclasses.</summary>
    private List<Row> Rows(string name)
    {
        string[] parts = name.Split('.', 2);
        TypeDefinitionHandle[] all = [.. _metadata.TypeDefinitions], named = Array.FindAll(all, one => Is(Of(one).Name, parts[0]));
        if (parts is not [_, string member])
        {
            return [.. named.Select(one => new Row(one, Of(one).Name, 4))];
        }
        List<Row> In(IEnumerable<TypeDefinitionHandle> types) => [.. types.SelectMany(Members).Where(row => Is(row.Name, member))];
        List<Row> rows = In(named.SelectMany(WithBases)) is [_, ..] own ? own : In(all.Where(one => WithBases(one).Intersect(named).Any()));
        // An override is tied to its method by name.
        return rows.Exists(IsVirtual) ? [.. rows.Union(In(all).Where(IsVirtual))] : rows;
    }

    private IEnumerable<Row> Members(TypeDefinitionHandle type) =>
    [
        .. Of(type).GetProperties().Select(one => new Row(one, _metadata.GetPropertyDefinition(one).Name, 2)),
        .. Of(type).GetFields().Select(one => new Row(one, _metadata.GetFieldDefinition(one).Name, 2)),
        .. Of(type).GetEvents().Select(one => new Row(one, _metadata.GetEventDefinition(one).Name, 2)),
        .. Of(type).GetMethods().Select(one => new Row(one, _metadata.GetMethodDefinition(one).Name, 8)),
    ];

    private IEnumerable<TypeDefinitionHandle> WithBases(TypeDefinitionHandle type) =>
        Of(type).BaseType is { IsNil: false, Kind: HandleKind.TypeDefinition } parent ? WithBases((TypeDefinitionHandle)parent).Prepend(type) : [type];

    private bool IsVirtual(Row row) => row.Handle.Kind == HandleKind.MethodDefinition
        && _metadata.GetMethodDefinition((MethodDefinitionHandle)row.Handle).Attributes.HasFlag(MethodAttributes.Virtual);

    private bool IsCalled(Row row) => _metadata.MethodDefinitions
        .Select(one => _metadata.GetMethodDefinition(one).RelativeVirtualAddress)
        .Any(body => body != 0 && _file.GetMethodBody(body).GetILContent().AsSpan().IndexOf(BitConverter.GetBytes(MetadataTokens.GetToken(row.Handle))) >= 0);

    /// <summary>Points a column of a row at another place in a heap.</summary>
    private void Write(EntityHandle row, int column, HeapIndex heap, int offset)
    {
        MetadataTokens.TryGetTableIndex(row.Kind, out TableIndex table);
        int at = _file.PEHeaders.MetadataStartOffset + _metadata.GetTableMetadataOffset(table)
            + ((MetadataTokens.GetRowNumber(row) - 1) * _metadata.GetTableRowSize(table)) + column;
        Array.Copy(BitConverter.GetBytes(offset), 0, Image, at, IndexSize(heap));
    }

    private int HeapStart(HeapIndex heap) => _file.PEHeaders.MetadataStartOffset + _metadata.GetHeapMetadataOffset(heap);

    private int IndexSize(HeapIndex heap) => _metadata.GetHeapSize(heap) > ushort.MaxValue ? 4 : 2;

    private TypeDefinition Of(TypeDefinitionHandle type) => _metadata.GetTypeDefinition(type);

    private bool Is(StringHandle handle, string text) => _metadata.StringComparer.Equals(handle, text);

    /// <param name="NameColumn">The byte offset of the name within the row (ECMA-335, II.22).</param>
    private readonly record struct Row(EntityHandle Handle, StringHandle Name, int NameColumn);
}
