/** The Configuration screen: staged edits to slurm.conf and gres.conf, their diff and findings, and exports. */
@NullMarked
package gresdeck.app.ui.config;

import org.jspecify.annotations.NullMarked;
