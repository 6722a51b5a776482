/** Predicts what the daemons will make of the config files, and where the running state differs from them. */
@NullMarked
package gresdeck.model.config.check;

import org.jspecify.annotations.NullMarked;
