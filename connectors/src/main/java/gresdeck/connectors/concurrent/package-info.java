/** Threads, pauses and parallel work. */
@NullMarked
package gresdeck.connectors.concurrent;

import org.jspecify.annotations.NullMarked;
