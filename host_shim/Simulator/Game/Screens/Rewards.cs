namespace MegaCrit.Sts2.Core.Nodes.Rewards
{
    public sealed class NRewardButton : NClickableControl
    {
        internal NRewardButton(Reward reward) => (Reward, Called) = (reward, reward.GetType().Name);

        public Reward? Reward { get => Live(field); }
    }
}

namespace MegaCrit.Sts2.Core.Nodes.Screens
{
    public sealed class NRewardsScreen : Control, IOverlayScreen
    {
        private readonly NProceedButton _proceed;
        private bool _isStuck;

        internal NRewardsScreen()
        {
            _proceed = Add(new NProceedButton());
            Scenery.Fill(this, 40);
        }

        /// <summary>No source says what a person does on a screen that is stuck. Here they get it to check its button again.</summary>
        internal Action? Nudge => _isStuck ? CheckTheButton : null;

        [UsedBy(UsedByAttribute.Agent)]
        private void TryEnableProceedButton() => CheckTheButton();

        private void CheckTheButton() => Input("enable_proceed", () => () => _isStuck = false);

        /// <summary>
        /// The task ends when the player proceeds, but the screen stays on the stack. If there are no rewards, the
        /// screen does not enable its proceed button by itself.
        /// </summary>
        internal async Task Run(Reward[] rewards)
        {
            Control list = Add(new Control());
            List<NClickableControl> buttons = [.. rewards.Select(reward => list.Add(new NRewardButton(reward))), _proceed];
            await Animation();
            await Tutorials.Show(Tutorials.Rewards);
            _isStuck = rewards.Length == 0;
            await Until(() => !_isStuck);
            while (await NClickableControl.NextClick([.. buttons], stayEnabled: true) is NRewardButton { Reward: { } reward } button)
            {
                reward.SuccessfullySelected = await reward.Claim();
                if (reward.SuccessfullySelected)
                {
                    buttons.Remove(button);
                    button.Free();
                }
            }
        }
    }
}
