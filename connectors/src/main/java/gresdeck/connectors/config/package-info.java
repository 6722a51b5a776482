/** The config files on a cluster's hosts or in a local folder: finding, reading, validating and replacing them. */
@NullMarked
package gresdeck.connectors.config;

import org.jspecify.annotations.NullMarked;
