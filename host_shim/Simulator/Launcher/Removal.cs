using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;

/// <summary>
/// Takes a type or a member out of the game, as a patch would, without a build for each choice.
/// Its row in the metadata is made to start its name one letter later. Reflection then cannot find
/// it, while the game's own code, which refers to rows, runs on.
/// </summary>
internal static class Removal
{
    public static bool TryRemove(byte[] image, string name)
    {
        using var file = new PEReader(new MemoryStream(image));
        MetadataReader metadata = file.GetMetadataReader();
        string[] parts = name.Split('.', 2);
        bool Is(StringHandle handle, string text) => metadata.StringComparer.Equals(handle, text);

        // For each row, how far into it the name lies (ECMA-335, II.22).
        List<(EntityHandle Row, int Column)> rows = [];
        foreach (TypeDefinitionHandle handle in metadata.TypeDefinitions.Where(one => Is(metadata.GetTypeDefinition(one).Name, parts[0])))
        {
            if (parts.Length == 1)
            {
                rows.Add((handle, 4));
                continue;
            }
            TypeDefinition type = metadata.GetTypeDefinition(handle);
            rows.AddRange(type.GetProperties().Where(one => Is(metadata.GetPropertyDefinition(one).Name, parts[1])).Select(one => ((EntityHandle)one, 2)));
            rows.AddRange(type.GetFields().Where(one => Is(metadata.GetFieldDefinition(one).Name, parts[1])).Select(one => ((EntityHandle)one, 2)));
            rows.AddRange(type.GetMethods().Where(one => Is(metadata.GetMethodDefinition(one).Name, parts[1])).Select(one => ((EntityHandle)one, 8)));
        }
        foreach ((EntityHandle row, int column) in rows)
        {
            MetadataTokens.TryGetTableIndex(row.Kind, out TableIndex table);
            int at = file.PEHeaders.MetadataStartOffset + metadata.GetTableMetadataOffset(table)
                + ((MetadataTokens.GetRowNumber(row) - 1) * metadata.GetTableRowSize(table)) + column;
            // A little-endian increment, whether the index has two bytes or four.
            while (++image[at] == 0)
            {
                at++;
            }
        }
        return rows.Count > 0;
    }
}
