namespace Simulator;

/// <summary>Names an open-source project that uses a type or member, as evidence for one that the member table does not list.</summary>
[AttributeUsage(AttributeTargets.All)]
internal sealed class UsedByAttribute(string repository) : Attribute
{
    public string Repository { get; } = repository;

    public const string
        Agent = "CharTyr/STS2-Agent",
        AlphaSlayer = "KylerRussell/AlphaSlayer",
        Ascension = "AI-Ascension/sts2-game-mod",
        Bank = "icnjz/STS2_TDBank",
        BaseLib = "Alchyr/BaseLib-StS2",
        Bots = "imbalilang/STS2-Co-op_Bots",
        Bridge = "RowdeyGoos/StS_agent",
        C163q = "C163q/sts2-agent",
        Cat = "cat12079801/STS2MCP",
        Cli = "longkerdandy/STS2-Cli-Mod",
        DirectConnect = "TasteSteak/sts2-DirectConnectIP-Mods",
        Godot = "godotengine/godot",
        KitLib = "WRXinYue/STS2-KitLib",
        Lan = "emptylower/STS2-Game-Lobby",
        Lens = "romaine-life/spirelens",
        Loadout = "qw2341/Loadout-Mod-2",
        Mate = "YuWan886/AiTeammate",
        Mcp = "Gennadiyev/STS2MCP",
        Platform = "rsgcsg/STS2-AI-PLATFORM",
        Pvp = "Hablapatabla/SpirePvp",
        Replays = "boardengineer/RunReplays",
        Ritsu = "BAKAOLC/STS2-RitsuLib",
        Saki = "ArthornY/HBRGOSakimod",
        SayTheSpire = "bradjrenshaw/say-the-spire2",
        SlayTheHuman = "wilsonluc/slay-the-human",
        Spirectl = "tfoxy/spirectl",
        SpireTalk = "Cpjjason/spiretalk",
        Strategist = "shaokangqian4-art/SpireStrategist",
        Training = "Otieur/sts2-agent-training";
}
