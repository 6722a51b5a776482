package gresdeck.app.ui.state;

/** What is known about the nodes beyond Slurm's own report. The map and the inspector show all of it. */
public record NodeHealth(CardReadings readings, DoctorViewModel doctor, CardMonitor monitor) {}
