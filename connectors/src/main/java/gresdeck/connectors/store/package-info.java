/** What Gresdeck keeps on the admin's machine. Every file carries a format version, and none holds a secret. */
@NullMarked
package gresdeck.connectors.store;

import org.jspecify.annotations.NullMarked;
