package gresdeck.app.ui.widgets;

/** The columns of the window's tables. The names are stored with the admin's choices. */
public enum ColumnId {
    JOB("Job"),
    NAME("Name"),
    USER("User"),
    ACCOUNT("Account"),
    PARTITION("Partition"),
    QOS("QOS"),
    NODES("Nodes"),
    GPUS("GPUs", "Asked for"),
    PRIORITY("Priority"),
    WAITING("Waiting"),
    EXPECTED_START("Expected start"),
    CAUSE("Why it waits"),
    STATE("State"),
    ELAPSED("Elapsed"),
    ENDS_BY("Ends by"),
    PLACES("Node: IDX", "GPUs (IDX) or wait reason"),
    ENDED("Ended"),
    EXIT("Exit"),
    IDLE("Idle GPUs"),
    NODE("Node"),
    IDX("IDX"),
    TYPE("Type"),
    DEVICE("Device"),
    VENDOR_INDEX("nvidia-smi", "SMI"),
    UUID("UUID"),
    HELD_BY("Held by"),
    LOAD("Load"),
    MEMORY("Memory"),
    TEMPERATURE("Temp"),
    POWER("Power"),
    COMPUTE_MODE("Compute mode"),
    POWER_LIMIT("Power limit"),
    PERSISTENCE("Persistence"),
    MPS("MPS"),
    ITEM("Item"),
    VALUE("Value"),
    USUAL("Usual for these GPUs"),
    GPU_TYPES("GPU types"),
    COUNT("Count"),
    WHO("Who"),
    SHARES("Shares"),
    FAIR_SHARE("Fair share"),
    LIMIT("Limit"),
    USED("Used"),
    HOLDS("Jobs held"),
    HELD("Held"),
    SHARE("Share"),
    MEASURED("Measured"),
    IDLE_HOURS("Idle"),
    STARTED("Started"),
    MEDIAN("Median"),
    P95("95th"),
    STILL_WAITING("Still waiting"),
    CANCELLED("Cancelled"),
    LONGEST("Longest of those"),
    WITH_FREE("With GPUs free"),
    WITHOUT_FREE("For lack of GPUs"),
    FROM("From"),
    UNTIL("Until"),
    REASON("Reason"),
    LOST("Lost GPU-hours"),
    JOBS_ENDED("Jobs ended"),
    FOR("For"),
    SPAN("When"),
    RUNNING("Running jobs"),
    WAITS_FOR("Waits for"),
    TIME_LIMIT("Time limit");

    public final String title;
    private final String earlierTitle;

    ColumnId(String title) {
        this(title, title);
    }

    ColumnId(String title, String earlierTitle) {
        this.title = title;
        this.earlierTitle = earlierTitle;
    }

    /** Releases stored a column by its heading. */
    public boolean isStoredAs(String text) {
        return text.equals(name()) || text.equals(title) || text.equals(earlierTitle);
    }
}
