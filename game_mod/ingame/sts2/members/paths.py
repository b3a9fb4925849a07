"""The paths by which the mod finds nodes, each from the root of its scene.

Godot finds a name after % anywhere in the scene. `mending/expected.py` says where each is due.
"""

from game_mod.ingame.sts2.reader.query import NodePath

# Menus and endings
CONTINUE_RUN = NodePath("MainMenuTextButtons/ContinueButton")
ABANDON_RUN = NodePath("MainMenuTextButtons/AbandonRunButton")
TIMELINE = NodePath("MainMenuTextButtons/TimelineButton")
SUMMARISE = NodePath("%ContinueButton")
MAIN_MENU = NodePath("%MainMenuButton")

# The timeline
LEAVE_TIMELINE = NodePath("BackButton")
EPOCH = NodePath("%EpochInspectScreen")
CLOSE_EPOCH = NodePath("%CloseButton")
ACKNOWLEDGE = NodePath("%AcknowledgeButton")

# Dialogs, and what several screens have
HEADER = NodePath("Header")
DESCRIPTION = NodePath("Description")
PAGE_BACK = NodePath("LeftArrow")
LABEL = NodePath("Label")
CONFIRM = NodePath("ConfirmButton")
SKIP = NodePath("SkipButton")
PEEK = NodePath("%PeekButton")

# Selections
BANNER = NodePath("Banner")
HAND_PROMPT = NodePath("%SelectionHeader")
GRID_PROMPT = NodePath("%BottomLabel")
CLOSE_GRID = NodePath("%Close")
PREVIEW = NodePath("%PreviewContainer")
UPGRADE_ONE = NodePath("%UpgradeSinglePreviewContainer")
UPGRADE_SEVERAL = NodePath("%UpgradeMultiPreviewContainer")
ENCHANT_ONE = NodePath("%EnchantSinglePreviewContainer")
ENCHANT_SEVERAL = NodePath("%EnchantMultiPreviewContainer")
CONFIRM_BUNDLE = NodePath("%Confirm")
SKIP_BUNDLES = NodePath("%SkipButton")

# Rooms
CHEST = NodePath("%Chest")
LEAVE_SHOP = NodePath("%BackButton")
DIALOGUE = NodePath("%DialogueHitbox")
BIG_TOOL = NodePath("%BigDivinationButton")
SMALL_TOOL = NodePath("%SmallDivinationButton")
