/** Verifying nodes, a card's record, and carrying on repairs. */
@NullMarked
package gresdeck.app.ui.health;

import org.jspecify.annotations.NullMarked;
