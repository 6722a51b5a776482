package gresdeck.model.config;

import java.util.List;

/**
 * What to read beside the usual config files and the running nodes.
 *
 * @param newNodes hosts that Slurm does not know yet
 */
public record Survey(List<String> files, List<String> newNodes) {
    public static final Survey USUAL = new Survey(List.of(), List.of());
}
