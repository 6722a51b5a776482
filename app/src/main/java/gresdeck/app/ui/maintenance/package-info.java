/** Campaigns, the inventory and reservations. */
@NullMarked
package gresdeck.app.ui.maintenance;

import org.jspecify.annotations.NullMarked;
