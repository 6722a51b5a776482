package gresdeck.model.config.edit;

import gresdeck.model.config.ConfigSet;
import java.util.List;

/** An edit that works on the files' lines by itself, and not through the drafts of single nodes. */
public interface LineEdit extends ConfigEdit {
    /** {@code main} has the controller's files before this edit. The others may be those of a node with its own copy. */
    ConfigSet applyTo(ConfigSet files, ConfigSet main);

    @Override
    default List<String> nodes() {
        return List.of();
    }
}
