/** The Map screen: a card for each node, drawn only where visible, and the drain lane. */
@NullMarked
package gresdeck.app.ui.map;

import org.jspecify.annotations.NullMarked;
