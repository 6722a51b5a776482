package gresdeck.model.change.gpu;

import gresdeck.model.text.Resources;

/** Monitors and persistence mode keep a card open, and so make a reset or a change of its MIG mode fail. */
public final class CardHolders {
    /** Defines the shell function {@code release}. */
    public static final String FUNCTIONS = Resources.text(CardHolders.class, "release-cards.sh");

    public static final String ADVICE =
            " Something holds the card, such as a monitor that is not a systemd unit of DCGM or NVSM. 'fuser -v /dev/nvidia*' names it.";

    private CardHolders() {}
}
