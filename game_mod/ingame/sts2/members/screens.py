"""The screens around a run, the map, and the buttons that all screens share."""

from game_mod.ingame.sts2.members.names import (
    AGENT,
    BRIDGE,
    C163Q,
    CAT,
    CORE,
    HUMAN,
    LENS,
    MATE,
    NODES,
    REPLAYS,
    RITSU,
    SCREENS,
)
from game_mod.ingame.sts2.reader.query import ANY, UNKNOWN, GameType, Member, Method

# fmt: off

# Screens and buttons

class NGame(GameType, namespace=NODES):
    Instance = Member()
    StartNewSingleplayerRun = Method("CharacterModel", ANY, ANY, ANY, ANY, ANY, ANY)
    StartRunOfPlayer = Method("Player", ANY, ANY, ANY, ANY, ANY, "Boolean", ANY, overloads="StartNewSingleplayerRun", used_by=MATE)  # noqa: E501
    MainMenu = Member()
    ReloadMainMenu = Method(used_by=AGENT)
    ReturnToMainMenu = Method()
    Transition = Member()
    GameStartupComplete = Member()
    ReactionContainer = Member()
    LoadRun = Method(ANY, ANY)

class NReactionContainer(GameType, result_of=NGame.ReactionContainer, used_by=LENS):
    InitializeNetworking = Method(ANY)

class NTransition(GameType, namespace=NODES):
    InTransition = Member()

class NLogoAnimation(GameType, namespace=f"{SCREENS}.MainMenu"): ...

class NMapRoom(GameType, namespace=f"{NODES}.Rooms"): ...

class ActiveScreenContext(GameType, namespace=f"{SCREENS}.ScreenContext"):
    Instance = Member()
    GetCurrentScreen = Method()

class NOverlayStack(GameType, namespace=f"{SCREENS}.Overlays"):
    Instance = Member()
    Peek = Method()

class NModalContainer(GameType, namespace=f"{NODES}.CommonUi"):
    Instance = Member()
    OpenModal = Member()
    Clear = Method()

class NFtueConfirmButton(GameType, namespace=f"{NODES}.Ftue"): ...

class NCombatRulesFtue(GameType, namespace=f"{NODES}.Ftue"): ...

# Tutorials, and the question before a run is given up, are known by a part of their types' names.
TUTORIAL_PART = "Ftue"
ABANDON_PART = "AbandonRun"

# Each tutorial that has one of these methods declares the method on its own type.
class Tutorial(GameType, namespace="Godot", name="Node", used_by=AGENT):
    CloseFtue = Method(UNKNOWN)
    CloseFtueAndOpenRug = Method(UNKNOWN)
    CloseFtueAndEndTurn = Method(UNKNOWN)

class NCapstoneContainer(GameType, namespace=f"{SCREENS}.Capstones", used_by=RITSU):
    Instance = Member()
    InUse = Member()
    CurrentCapstoneScreen = Member(used_by=C163Q)
    Close = Method()

class NSimpleCardsViewScreen(GameType, namespace=SCREENS, used_by=BRIDGE): ...

class NInspectCardScreen(GameType, namespace=SCREENS, used_by=AGENT):
    Close = Method()

class NInspectRelicScreen(GameType, namespace=f"{SCREENS}.InspectScreens", used_by=AGENT):
    Close = Method()

class NCardTrail(GameType, namespace=f"{NODES}.Vfx", used_by=HUMAN): ...

class NClickableControl(GameType, namespace=f"{NODES}.GodotExtensions"):
    IsEnabled = Member()
    ForceClick = Method()
    Released = Method(ANY, used_by=REPLAYS)

class NProceedButton(GameType, namespace=f"{NODES}.CommonUi"):
    IsSkip = Member()

class NConfirmButton(GameType, namespace=f"{NODES}.CommonUi"): ...

class ButtonSignal(GameType, namespace=f"{NODES}.GodotExtensions", name="NClickableControl+SignalName"):  # noqa: E501
    Released = Member()

class NVerticalPopup(GameType, namespace=f"{NODES}.CommonUi"):
    YesButton = Member()
    NoButton = Member()

# Menus and endings

class NMainMenu(GameType, namespace=f"{SCREENS}.MainMenu"):
    SubmenuStack = Member()

class NTopBarPauseButton(GameType, namespace=f"{NODES}.TopBar"): ...

class NCapstoneSubmenuStack(GameType, namespace=SCREENS, used_by=AGENT): ...

class NPauseMenu(GameType, namespace=f"{SCREENS}.PauseMenu"):
    _saveAndQuitButton = Member()

class NGameOverScreen(GameType, namespace=f"{SCREENS}.GameOverScreen"):
    _isAnimatingSummary = Member()
    _score = Member()

class NTimelineScreen(GameType, namespace=f"{SCREENS}.Timeline"): ...

class NTimelineTutorial(GameType, namespace=f"{SCREENS}.Timeline"): ...

class NEpochSlot(GameType, namespace=f"{SCREENS}.Timeline"):
    State = Member()
    model = Member()

class EpochModel(GameType, result_of=NEpochSlot.model, used_by=AGENT):
    Id = Member()
    Title = Member()

class NUnlockConfirmButton(GameType, namespace=f"{SCREENS}.Timeline", used_by=AGENT): ...

class NUnlockScreen(GameType, namespace=f"{SCREENS}.Timeline.UnlockScreens"): ...

# The map

class NMapScreen(GameType, namespace=f"{SCREENS}.Map"):
    IsOpen = Member()
    IsTravelEnabled = Member()
    IsTraveling = Member()
    _isInputDisabled = Member()
    _backButton = Member(used_by=CAT)
    Instance = Member()
    Open = Method(used_by=REPLAYS)
    OnMapPointSelectedLocally = Method(ANY)

class NMapPoint(GameType, namespace=f"{SCREENS}.Map"):
    Point = Member()
    State = Member()

class ActMap(GameType, namespace=f"{CORE}.Map"):
    GetAllMapPoints = Method()
    StartingMapPoint = Member()
    BossMapPoint = Member()
    SecondBossMapPoint = Member()

class MapPoint(GameType, namespace=f"{CORE}.Map"):
    coord = Member()
    PointType = Member()
    Children = Member()

class MapCoord(GameType, namespace=f"{CORE}.Map"):
    row = Member()
    col = Member()
