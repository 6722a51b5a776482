/** What all screens share: state, actions, dialogs, colours and small widgets. */
@NullMarked
package gresdeck.app.ui.common;

import org.jspecify.annotations.NullMarked;
