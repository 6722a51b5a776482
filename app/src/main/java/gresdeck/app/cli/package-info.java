/** The command line: a thin layer over the console. */
@NullMarked
package gresdeck.app.cli;

import org.jspecify.annotations.NullMarked;
