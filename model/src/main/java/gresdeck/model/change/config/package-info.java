/** Edits of the configuration: running features, rollouts of files, and their rollback. */
@NullMarked
package gresdeck.model.change.config;

import org.jspecify.annotations.NullMarked;
