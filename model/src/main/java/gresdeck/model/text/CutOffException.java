package gresdeck.model.text;

/** Slurm's output that ends or was shortened in the middle of a record. */
public final class CutOffException extends BadInputException {
    private static final long serialVersionUID = 1;

    public CutOffException(String message) {
        super(message);
    }
}
