package gresdeck.app.cli;

import gresdeck.app.console.AppServices;
import gresdeck.app.console.LogFile;
import gresdeck.app.console.Session;
import gresdeck.model.access.Profile;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.ExplainedException;
import gresdeck.model.text.Words;
import java.io.File;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.ScopeType;

/** The {@code gresdeck} command. */
@Command(
        name = "gresdeck",
        description = "A console for Slurm GPU clusters. With no command, opens the window.",
        mixinStandardHelpOptions = true,
        versionProvider = Cli.Version.class,
        scope = ScopeType.INHERIT,
        abbreviateSynopsis = true,
        usageHelpAutoWidth = false,
        usageHelpWidth = 100,
        footer = "%nExit status: 0 done or nothing wrong; 1 blocked, failed or errors found; 2 bad usage or input.")
public final class Cli implements Callable<Integer> {
    static final int DONE = 0;
    static final int FAILED = 1;
    static final int BAD_INPUT = 2;
    static final List<Class<?>> COMMANDS = List.of(
            StatusCommand.class,
            MapCommand.class,
            SnapshotCommand.class,
            DrainCommand.class,
            UndrainCommand.class,
            ResumeCommand.class,
            FeaturesCommand.class,
            RetypeCommand.class,
            ShareCommand.class,
            ApplyCommand.class,
            NodeCommand.class,
            PartitionCommand.class,
            GresCommand.class,
            DetectCommand.class,
            CheckCommand.class,
            GpusCommand.class,
            ComputeModeCommand.class,
            PowerLimitCommand.class,
            PersistenceCommand.class,
            MigCommand.class,
            MpsCommand.class,
            ReapplyCommand.class,
            InstallPrologCommand.class,
            ExportCommand.class,
            PlaceCommand.class,
            WhyCommand.class,
            ScheduleCommand.class,
            LimitsCommand.class,
            HealthCommand.class,
            CardCommand.class,
            VerifyCommand.class,
            RepairCommand.class,
            RebootCommand.class,
            MaintainCommand.class,
            CampaignsCommand.class,
            ReserveCommand.class,
            InventoryCommand.class,
            DoctorCommand.class,
            FixCommand.class,
            WeakestFirstCommand.class,
            JobCommand.class,
            FinishedCommand.class,
            UsageCommand.class,
            WaitsCommand.class,
            ReportCommand.class,
            WatchCommand.class,
            NoteCommand.class,
            JournalCommand.class,
            UndoCommand.class,
            FinishCommand.class,
            ProfileCommand.class,
            CompletionCommand.class,
            ManualCommand.class,
            CommandLine.HelpCommand.class);

    final Terminal terminal;
    final AppServices services;
    private final Consumer<Optional<Profile>> window;

    @Mixin
    final SourceOptions source = new SourceOptions();

    private Cli(Terminal terminal, Consumer<Optional<Profile>> window) {
        this.terminal = terminal;
        this.window = window;
        services = new AppServices(terminal.environment, terminal);
    }

    /** Returns the exit status. {@code window} opens the window and blocks until it is closed. */
    public static int run(Terminal terminal, Consumer<Optional<Profile>> window, String... arguments) {
        Cli cli = new Cli(terminal, window);
        int status;
        try {
            status = execute(cli, terminal, arguments);
        } catch (OutOfMemoryError e) {
            terminal.err.println("gresdeck: " + ExplainedException.outOfMemory());
            status = BAD_INPUT;
        }
        terminal.out.flush();
        terminal.err.flush();
        return status;
    }

    /** Registering every command slows start-up, so only those named in the arguments are registered. */
    private static List<Class<?>> commandsFor(List<String> arguments) {
        List<Class<?>> named = COMMANDS.stream()
                .filter(command ->
                        arguments.contains(command.getAnnotation(Command.class).name()))
                .toList();
        boolean onlyASource = IntStream.range(0, arguments.size())
                .allMatch(i -> arguments.get(i).matches("--(?!help)[\\w-]+|-F")
                        || (i > 0
                                && arguments
                                        .get(i - 1)
                                        .matches("--(ssh|from|profile|prometheus|shared-journal|history-size)|-F")));
        return onlyASource || (!named.isEmpty() && Collections.disjoint(arguments, Set.of("-h", "--help", "help")))
                ? named
                : COMMANDS;
    }

    CommandLine withAllCommands() {
        CommandLine line = new CommandLine(new Cli(terminal, window));
        COMMANDS.forEach(line::addSubcommand);
        return line;
    }

    private static int execute(Cli cli, Terminal terminal, String... arguments) {
        CommandLine line = new CommandLine(cli);
        commandsFor(List.of(arguments)).forEach(line::addSubcommand);
        return line.setOut(terminal.out)
                .setErr(terminal.err)
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setParameterExceptionHandler((failure, given) -> cli.reportUsage(failure))
                .setExecutionExceptionHandler((failure, command, parsed) -> cli.report(failure))
                .execute(arguments);
    }

    private int reportUsage(CommandLine.ParameterException failure) {
        terminal.err.println("gresdeck: " + Words.printable(String.valueOf(failure.getMessage())));
        CommandLine.UnmatchedArgumentException.printSuggestions(failure, terminal.err);
        terminal.err.println("See '" + failure.getCommandLine().getCommandSpec().qualifiedName() + " --help'.");
        return BAD_INPUT;
    }

    private int report(Exception failure) {
        if (failure instanceof ExplainedException) {
            terminal.err.println("gresdeck: " + Words.printableLines(String.valueOf(failure.getMessage())));
            return failure instanceof BadInputException ? BAD_INPUT : FAILED;
        }
        LoggerFactory.getLogger(Cli.class).error("Unexpected failure", failure);
        terminal.err.println("gresdeck: an unexpected error occurred: "
                + Words.printable(LogFile.describe(failure).lines().findFirst().orElse("")) + ". The details are in "
                + services.logFolder() + ".");
        return FAILED;
    }

    @Override
    public Integer call() {
        Optional<Profile> profile = source.profile(services);
        if (File.separatorChar == '/'
                && !System.getProperty("os.name").startsWith("Mac")
                && terminal.environment.getOrDefault("DISPLAY", "").isEmpty()) {
            terminal.err.println("gresdeck: there is no display to open the window on. The command line needs none: try"
                    + " 'gresdeck map --demo'.");
            return FAILED;
        }
        window.accept(profile);
        return DONE;
    }

    /** Opens the source that was given, or else the cluster that the window last showed. */
    Session open() {
        Profile profile = source.profile(services).orElseGet(() -> {
            Profile last = services.lastCluster()
                    .orElseThrow(() -> new BadInputException(
                            "Name a source: --ssh HOST, --local, --from PATH, --profile NAME or --demo."));
            terminal.err.println("Using the last cluster, " + Words.printable(last.name()) + ".");
            return source.withFlags(last);
        });
        if (profile.kind() == Profile.Kind.DEMO) {
            terminal.err.println("This is the demo cluster: all of it is made up.");
        }
        Session session = services.open(profile);
        session.gpus().onProgress(new ProgressLine(terminal)::show);
        if (profile.kind() != Profile.Kind.FILES) {
            session.changes()
                    .cutShort()
                    .forEach(entry -> terminal.err.println("A change was cut short: " + Words.printable(entry.title())
                            + ". 'gresdeck journal' shows what was done, and 'gresdeck finish " + entry.id()
                            + "' or 'gresdeck undo " + entry.id() + "' settles it."));
        }
        return session;
    }

    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {"Gresdeck " + Cli.class.getPackage().getImplementationVersion()};
        }
    }
}
