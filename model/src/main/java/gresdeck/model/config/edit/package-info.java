/** Edits that keep every byte that they do not concern, and their diffs and snippets. */
@NullMarked
package gresdeck.model.config.edit;

import org.jspecify.annotations.NullMarked;
