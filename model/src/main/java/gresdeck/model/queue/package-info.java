/** What orders the queue and restricts placement beside the nodes themselves: priorities, licences and topology. */
@NullMarked
package gresdeck.model.queue;

import org.jspecify.annotations.NullMarked;
