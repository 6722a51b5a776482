package gresdeck.model.config;

/**
 * One GPU of gres.conf.
 *
 * @param file its device file; for MultipleFiles, all of them
 */
public record Device(String file, GresLine line) {}
