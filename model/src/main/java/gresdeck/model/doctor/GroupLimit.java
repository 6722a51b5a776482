package gresdeck.model.doctor;

/**
 * The GrpTRES of an account, a user or a QOS.
 *
 * @param user empty for an account's own limit
 */
public record GroupLimit(boolean ofQos, String name, String user, String tres) {}
