/** What all kinds of change share: requests, plans, steps and journal entries. */
@NullMarked
package gresdeck.model.plan;

import org.jspecify.annotations.NullMarked;
