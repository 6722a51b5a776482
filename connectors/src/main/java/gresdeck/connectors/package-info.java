/** What every connector offers the app, and how it fails. */
@NullMarked
package gresdeck.connectors;

import org.jspecify.annotations.NullMarked;
