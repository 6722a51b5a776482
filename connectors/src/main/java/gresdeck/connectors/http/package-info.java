/** Prometheus, and webhooks. */
@NullMarked
package gresdeck.connectors.http;

import org.jspecify.annotations.NullMarked;
