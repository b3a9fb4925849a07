""".NET and Godot."""

from game_mod.ingame.sts2.members.names import AGENT, GODOT
from game_mod.ingame.sts2.reader.query import ANY, GameType, Member, Method

# fmt: off

# .NET

class Task(GameType, namespace="System.Threading.Tasks"):
    Status = Member()
    Exception = Member()

class Error(GameType, namespace="System", name="Exception"):
    GetBaseException = Method()
    Message = Member()

class BoolTask(GameType, namespace="System.Threading.Tasks", name="Task`1[System.Boolean]"):
    Result = Member()

class IDisposable(GameType, namespace="System"):
    Dispose = Method()

class IList(GameType, namespace="System.Collections"):
    set_Item = Method(ANY, ANY)

class IDictionary(GameType, namespace="System.Collections"):
    Values = Member()

class Object(GameType, namespace="System"):
    ToString = Method()

# Godot

class Engine(GameType, namespace="Godot"):
    GetMainLoop = Method()
    MaxFps = Member()
    TimeScale = Member()

class OS(GameType, namespace="Godot"):
    GetUserDataDir = Method()

class Time(GameType, namespace="Godot"):
    GetTicksMsec = Method()

class ProjectSettings(GameType, namespace="Godot"):
    GlobalizePath = Method(ANY)

class SceneTree(GameType, namespace="Godot"):
    Root = Member()
    NodeAdded = Method(ANY, used_by=GODOT)

class GodotObject(GameType, namespace="Godot"):
    IsInstanceValid = Method(ANY)
    EmitSignal = Method(ANY, "Variant[]")
    Get = Method(ANY)

class Variant(GameType, namespace="Godot"):
    CreateFrom = Method("GodotObject")
    AsString = Method()

class Node(GameType, namespace="Godot"):
    Name = Member(used_by=GODOT)
    Owner = Member(used_by=GODOT)
    ProcessMode = Member(used_by=GODOT)
    GetParent = Method(used_by=GODOT)
    GetChildCount = Method(used_by=GODOT)
    GetChild = Method(ANY, used_by=GODOT)
    GetProcessDeltaTime = Method(used_by=GODOT)
    GetNodeOrNull = Method(ANY)
    AddChild = Method(ANY)

class Viewport(GameType, namespace="Godot"):
    GetTexture = Method()
    GuiGetFocusOwner = Method(used_by=AGENT)

class Window(GameType, namespace="Godot", used_by=GODOT):
    WindowInput = Method(ANY)

class InputEvent(GameType, namespace="Godot", used_by=GODOT):
    IsPressed = Method()

class InputEventJoypadButton(GameType, namespace="Godot", used_by=GODOT): ...

class InputEventKey(GameType, namespace="Godot", used_by=GODOT):
    Keycode = Member()
    Echo = Member()

class DisplayServer(GameType, namespace="Godot", used_by=AGENT):
    GetName = Method()

class LineEdit(GameType, namespace="Godot", used_by=AGENT): ...

class TextEdit(GameType, namespace="Godot", used_by=AGENT): ...

class Texture2D(GameType, namespace="Godot"):
    GetImage = Method()

class Image(GameType, namespace="Godot"):
    SavePngToBuffer = Method()

class CanvasItem(GameType, namespace="Godot"):
    IsVisibleInTree = Method()
    Visible = Member()

class Control(GameType, namespace="Godot"):
    GlobalPosition = Member()
    MouseFilter = Member()
    Position = Member(used_by=GODOT)
    AddThemeConstantOverride = Method(ANY, ANY, used_by=GODOT)

class Vector2(GameType, namespace="Godot"):
    new = Method(ANY, ANY, used_by=GODOT)
    X = Member()
    Y = Member()

class CanvasLayer(GameType, namespace="Godot"):
    new = Method()
    Layer = Member()

class Label(GameType, namespace="Godot"):
    new = Method()
    Text = Member()
