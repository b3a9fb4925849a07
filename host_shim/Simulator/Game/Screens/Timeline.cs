namespace MegaCrit.Sts2.Core.Nodes.Screens.Timeline
{
    public enum EpochSlotState { [UsedBy(UsedByAttribute.Agent)] NotObtained, Obtained, [UsedBy(UsedByAttribute.Agent)] Complete }

    /// <summary>An earned epoch unlocks nothing until the player has clicked its slot and closed the screens that follow.</summary>
    public sealed class NTimelineScreen : Control, IScreenContext
    {
        internal NTimelineScreen() => Scenery.Fill(this, 80);

        internal async Task Run(NSubmenuStack stack)
        {
            NBackButton back = AddOwn(new NBackButton("BackButton"));
            NEpochInspectScreen inspect = AddUnique(new NEpochInspectScreen());
            NEpochSlot[] slots = [.. SaveManager.Instance.Progress.Epochs.Select(epoch => Add(new NEpochSlot(epoch)))];
            if (SaveManager.Instance.Progress.TutorialsDue.Remove(Tutorials.Timeline))
            {
                await Add(new NTimelineTutorial()).Run();
            }
            await LongAnimation();
            while (await NClickableControl.NextClick([back, .. slots.Where(slot => slot.State == EpochSlotState.Obtained)]) is NEpochSlot slot)
            {
                await LongAnimation();
                await inspect.Run();
                NUnlockScreen unlock = Add(new NUnlockCardsScreen());
                await unlock.Run(new NButton { Called = "ConfirmButton" });
                unlock.Free();
                slot.Epoch.State = EpochState.Revealed;
                await LongAnimation();
            }
            stack.Close();
        }
    }

    public sealed class NTimelineTutorial : Control
    {
        internal NTimelineTutorial() { }

        internal async Task Run()
        {
            NButton button = AddUnique(new NButton { Called = "AcknowledgeButton" });
            await Delay(1500);
            await NClickableControl.NextClick(button);
            Free();
        }
    }

    public sealed class NEpochSlot : NClickableControl
    {
        public EpochModel? model;

        internal NEpochSlot(Epoch epoch) => (Epoch, model, Called) = (epoch, new EpochModel(epoch.Id), epoch.Id);

        public EpochSlotState State => Live(Epoch.State switch
        {
            EpochState.Obtained => EpochSlotState.Obtained,
            EpochState.Revealed => EpochSlotState.Complete,
            _ => EpochSlotState.NotObtained,
        });

        internal Epoch Epoch { get; }
    }

    public sealed class NEpochInspectScreen : Control
    {
        private readonly NButton _close;

        internal NEpochInspectScreen() => (Called, Visible, _close) = ("EpochInspectScreen", false, AddUnique(new NButton { Called = "CloseButton" }));

        internal async Task Run()
        {
            Visible = true;
            await LongAnimation();
            await NClickableControl.NextClick(_close);
            Visible = false;
        }
    }

    [UsedBy(UsedByAttribute.Agent)]
    public sealed class NUnlockConfirmButton : NButton
    {
        internal NUnlockConfirmButton() => Called = "UnlockConfirm";
    }
}

namespace MegaCrit.Sts2.Core.Nodes.Screens.Timeline.UnlockScreens
{
    public abstract class NUnlockScreen : Control, IScreenContext
    {
        internal NUnlockScreen() { }

        internal async Task Run(NButton confirm)
        {
            await Animation();
            await NClickableControl.NextClick(AddOwn(confirm));
        }
    }

    internal sealed class NUnlockCardsScreen : NUnlockScreen;
}

namespace MegaCrit.Sts2.Core.Timeline
{
    public sealed class EpochModel
    {
        internal EpochModel(string id) => Id = id;

        public static IEnumerable<string> AllEpochIds => typeof(EpochModel).Read(Content.Characters.Skip(1).Select(Unlocking));

        [UsedBy(UsedByAttribute.Agent)]
        public string Id { get => this.Read(field); }

        [UsedBy(UsedByAttribute.Agent)]
        public LocString Title => this.Read(new LocString(Content.TitleOf(Id)));

        internal static string Unlocking(CharacterModel character) => $"{character.Id.Entry}1_EPOCH";
    }
}
