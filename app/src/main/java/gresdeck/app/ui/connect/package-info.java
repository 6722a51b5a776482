/** Choosing a cluster: profiles, saved output, and the questions that logging in raises. */
@NullMarked
package gresdeck.app.ui.connect;

import org.jspecify.annotations.NullMarked;
