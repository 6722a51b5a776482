package gresdeck.model.accounting;

import java.util.List;

/** A QOS or an association. */
public sealed interface LimitOwner permits Qos, Association {
    /** Such as "QOS high" or "account speech". */
    String label();

    List<Limit> limits();
}
