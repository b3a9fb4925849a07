namespace MegaCrit.Sts2.Core.Nodes.Events
{
    public sealed class NEventOptionButton : NClickableControl
    {
        internal NEventOptionButton(EventOption option)
        {
            (Option, Called) = (option, option.TextKey.Split('.')[^1]);
            Scenery.Fill(this, 10);
        }

        public EventOption Option { get => Live(field); }
    }

    public sealed class NAncientEventLayout : Control
    {
        internal NAncientEventLayout() { }

        internal bool IsOnTheFirstLine { get; private set; } = true;

        /// <summary>Nothing that a mod can read changes from one line of dialogue to the next.</summary>
        internal async Task Talk(int lines)
        {
            NClickableControl hitbox = AddUnique(new NClickableControl { Called = "DialogueHitbox" });
            for (int line = 0; line < lines; line++)
            {
                await NClickableControl.NextClick(hitbox);
                IsOnTheFirstLine = false;
            }
            hitbox.Visible = false;
        }
    }
}

namespace MegaCrit.Sts2.Core.Nodes.Rooms
{
    public sealed class NEventRoom : Control, IScreenContext, IHasInnerScreen
    {
        internal NEventRoom() => Scenery.Fill(this, 80);

        public NCombatRoom? EmbeddedCombatRoom { get => Live(field); private set; }

        IScreenContext? IHasInnerScreen.Inner => Children.OfType<NFakeMerchant>().FirstOrDefault() is { } merchant
            ? merchant.Stall.IfOpen as IScreenContext ?? (IHasInnerScreen.DoubtfulPartsCount ? merchant : null)
            : IHasInnerScreen.DoubtfulPartsCount && CombatManager.Instance.IsInProgress ? EmbeddedCombatRoom : null;

        internal NCombatRoom Embed(NCombatRoom room) => EmbeddedCombatRoom = Add(room);

        /// <summary>A locked option's button is enabled like the others, and ignores clicks.</summary>
        internal async Task Ask(params EventOption[] options)
        {
            await Animation();
            Control page = Add(new Control());
            NEventOptionButton[] buttons = [.. options.Select(option => page.Add(new NEventOptionButton(option) { IsEnabled = true }))];
            RunState run = RunManager.Instance.State!;
            bool isVote = run is { Coop: not null, CurrentRoom: EventRoom { LocalMutableEvent.IsShared: true } } && !options[0].IsProceed;
            // After a vote the buttons still look ready.
            async Task<int> Click() => Array.IndexOf(buttons, await NClickableControl.NextClick([.. buttons.Where(button => !button.Option.IsLocked)], stayEnabled: isVote));
            EventOption chosen = options[await (isVote ? run.Coop!.Elect(Lockstep.PollKind.Event, Click) : Click())];
            chosen.WasChosen = true;
            page.Free();
            await (Faults.SpoilEvent((run.CurrentRoom as EventRoom)?.LocalMutableEvent) ?? chosen.Effect());
        }

        /// <summary>Shows the way out of a finished event again, after a person has closed the map that it opened.</summary>
        internal Task LeaveAgain() => Ask(new EventOption("PROCEED", "", () => Task.CompletedTask) { IsProceed = true, WasChosen = true });

        internal Task Leave() => Ask(new EventOption("PROCEED", "", () => Task.CompletedTask) { IsProceed = true });
    }
}
