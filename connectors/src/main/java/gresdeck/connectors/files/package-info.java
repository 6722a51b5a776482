/** Safe writing of files on this machine. */
@NullMarked
package gresdeck.connectors.files;

import org.jspecify.annotations.NullMarked;
