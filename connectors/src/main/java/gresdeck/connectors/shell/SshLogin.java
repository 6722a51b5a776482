package gresdeck.connectors.shell;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.hierynomus.sshj.userauth.agent.AgentIdentity;
import com.hierynomus.sshj.userauth.agent.AgentProxy;
import com.hierynomus.sshj.userauth.agent.AuthAgent;
import com.hierynomus.sshj.userauth.agent.UnixSocketAgentConnection;
import gresdeck.model.access.ClusterException;
import gresdeck.model.access.Prompter;
import gresdeck.model.text.Words;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntFunction;
import net.schmizz.sshj.SSHClient;
import net.schmizz.sshj.transport.TransportException;
import net.schmizz.sshj.userauth.UserAuthException;
import net.schmizz.sshj.userauth.keyprovider.KeyProvider;
import net.schmizz.sshj.userauth.method.AuthKeyboardInteractive;
import net.schmizz.sshj.userauth.method.AuthMethod;
import net.schmizz.sshj.userauth.method.AuthNone;
import net.schmizz.sshj.userauth.method.AuthPassword;
import net.schmizz.sshj.userauth.method.AuthPublickey;
import net.schmizz.sshj.userauth.method.ChallengeResponseProvider;
import net.schmizz.sshj.userauth.password.PasswordFinder;
import net.schmizz.sshj.userauth.password.Resource;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs in with the agent, key files, keyboard-interactive or a password. An unlocked key is kept for later logins. */
final class SshLogin {
    private static final Logger LOG = LoggerFactory.getLogger(SshLogin.class);
    private static final int TRIES = 3;

    private final Prompter prompter;
    private final Map<String, String> environment;
    private final Map<Path, KeyProvider> keys = new ConcurrentHashMap<>();

    SshLogin(Prompter prompter, Map<String, String> environment) {
        this.prompter = prompter;
        this.environment = environment;
    }

    void logIn(SSHClient client, SshSettings settings) {
        Attempt attempt = new Attempt(client, settings);
        try (AgentProxy agent = openAgent(settings)) {
            attempt.run(agent);
        } catch (IOException e) {
            LOG.debug("The login to {} broke off", settings.alias(), e);
            if (!client.isAuthenticated() && attempt.wasDenied(e)) {
                throw LoginRefusal.of(settings.alias(), settings.user(), attempt.printed());
            }
            attempt.tried.add(
                    isTooManyFailures(e)
                            ? "then the server hung up after too many keys (set IdentityFile and IdentitiesOnly)"
                            : "then the login broke off");
        }
        if (!client.isAuthenticated() && LoginRefusal.isFromPamSlurm(attempt.printed())) {
            throw LoginRefusal.of(settings.alias(), settings.user(), attempt.printed());
        }
        if (!client.isAuthenticated()) {
            throw new ClusterException(
                    ClusterException.Kind.LOGIN,
                    settings.alias() + " refused the login of " + settings.user() + ". "
                            + (attempt.tried.isEmpty()
                                    ? "No key was found to offer"
                                    : "Tried: " + String.join(", ", attempt.tried))
                            + ". The server takes: "
                            + String.join(", ", client.getUserAuth().getAllowedMethods())
                            + ". If ssh itself gets in, as with Kerberos, a hardware key or an RSA"
                            + " certificate, switch the profile to the system's ssh (--system-ssh).");
        }
    }

    private static boolean isTooManyFailures(@Nullable Throwable e) {
        return e != null && (String.valueOf(e.getMessage()).contains("Too many") || isTooManyFailures(e.getCause()));
    }

    private static boolean isFromTransport(@Nullable Throwable e) {
        return e != null && (e instanceof TransportException || isFromTransport(e.getCause()));
    }

    private @Nullable AgentProxy openAgent(SshSettings settings) {
        try {
            Optional<String> socket = settings.agentSocket(environment);
            return socket.isEmpty() ? null : new AgentProxy(new UnixSocketAgentConnection(socket.get()));
        } catch (IOException e) {
            LOG.info("The SSH agent does not answer: {}", e.getMessage());
            return null;
        }
    }

    private final class Attempt {
        private final SSHClient client;
        private final SshSettings settings;
        private final Set<String> tried = new LinkedHashSet<>();
        private int offers;
        private boolean hungUp;
        private volatile boolean declined;
        private volatile boolean asked;
        private volatile String instructions = "";

        Attempt(SSHClient client, SshSettings settings) {
            this.client = client;
            this.settings = settings;
        }

        /** PAM messages arrive as a banner with key login, or as a keyboard-interactive instruction. */
        String printed() {
            return client.getUserAuth().getBanner() + "\n" + instructions;
        }

        /** The first attempt sends no key, so a disconnect after it does not mean that the account is denied. */
        boolean wasDenied(IOException e) {
            return offers > 1 && (hungUp || isFromTransport(e)) && !isTooManyFailures(e);
        }

        void run(@Nullable AgentProxy agent) throws IOException {
            offer(new AuthNone());
            offerKeys(agent);
            for (int i = 0;
                    i < TRIES
                            && !declined
                            && (i == 0 || asked)
                            && !LoginRefusal.isFromPamSlurm(instructions)
                            && wants("keyboard-interactive", "kbdinteractiveauthentication");
                    i++) {
                offer(new AuthKeyboardInteractive(new Challenges()));
                tried.add(declined ? "keyboard-interactive (not answered)" : "keyboard-interactive");
            }
            for (int i = 0; i < TRIES && !declined && !asked && wants("password", "passwordauthentication"); i++) {
                Optional<String> password =
                        prompter.ask("Password of " + settings.user() + " on " + settings.alias() + ":", true);
                declined = password.isEmpty();
                tried.add(declined ? "password (not answered)" : "password");
                if (!declined) {
                    offer(new AuthPassword(new Answers(attempt -> password, 1)));
                }
            }
            // Some servers want the key as the second factor.
            if (client.getUserAuth().hadPartialSuccess()) {
                offerKeys(agent);
            }
        }

        /** Offers configured keys first, since the server allows only a few attempts. */
        private void offerKeys(@Nullable AgentProxy agent) throws IOException {
            List<AgentIdentity> inAgent = new ArrayList<>(agent == null ? List.of() : agent.getIdentities());
            List<Path> files = new ArrayList<>();
            for (Path file : settings.identityFiles()) {
                String published = publicParts(file);
                List<AgentIdentity> same = inAgent.stream()
                        .filter(key -> published.contains(Base64.getEncoder().encodeToString(key.getKeyBlob())))
                        .toList();
                inAgent.removeAll(same);
                offerAgentKeys(agent, same);
                if (same.isEmpty() && Files.isRegularFile(file)) {
                    files.add(file);
                }
            }
            for (Path file : files) {
                offerFile(file);
            }
            if (settings.isOff("identitiesonly")) {
                offerAgentKeys(agent, inAgent);
            }
        }

        private void offerAgentKeys(@Nullable AgentProxy agent, List<AgentIdentity> identities)
                throws TransportException {
            for (AgentIdentity identity : identities) {
                if (wants("publickey", "pubkeyauthentication")) {
                    tried.add("agent key " + Words.quoted(identity.getComment()));
                    offer(new AuthAgent(agent, identity));
                }
            }
        }

        private void offerFile(Path file) throws TransportException {
            if (!wants("publickey", "pubkeyauthentication")) {
                return;
            }
            Answers passphrases = new Answers(
                    attempt -> prompter.ask(
                            (attempt == 0 ? "" : "That was not right. ") + "Passphrase for " + file + ":", true),
                    TRIES);
            KeyProvider key = keys.get(file);
            try {
                key = key != null ? key : client.loadKeys(file.toString(), passphrases);
            } catch (IOException e) {
                tried.add(file + " (not a key that Gresdeck can read)");
                return;
            }
            offer(new AuthPublickey(key));
            tried.add(file + (passphrases.given > 0 ? " (needs its passphrase)" : ""));
            if (client.isAuthenticated() || client.getUserAuth().hadPartialSuccess()) {
                keys.put(file, key);
            }
        }

        private boolean wants(String method, String setting) {
            return !client.isAuthenticated()
                    && !settings.isOff(setting)
                    && client.getUserAuth().getAllowedMethods().contains(method);
        }

        private void offer(AuthMethod method) throws TransportException {
            offers++;
            try {
                client.auth(settings.user(), method);
            } catch (UserAuthException | IllegalStateException e) {
                // sshj reports a disconnect to the login before it marks the connection as closed.
                hungUp = !client.isConnected() || isFromTransport(e);
                if (hungUp) {
                    throw new TransportException(e);
                }
            }
        }

        private final class Challenges implements ChallengeResponseProvider {
            private String instruction = "";

            @Override
            public List<String> getSubmethods() {
                return List.of();
            }

            @Override
            @SuppressWarnings("rawtypes") // sshj declares it raw.
            public void init(Resource resource, String name, String newInstruction) {
                instructions = newInstruction;
                instruction = newInstruction.isBlank() ? "" : Words.printableLines(newInstruction.strip()) + "\n";
            }

            @Override
            public char[] getResponse(String prompt, boolean echo) {
                Optional<String> answer = declined
                        ? Optional.empty()
                        : prompter.ask(
                                instruction + "(" + settings.user() + "@" + settings.alias() + ") "
                                        + Words.printableLines(prompt.strip()),
                                !echo);
                asked = true;
                declined = answer.isEmpty();
                return answer.orElse("").toCharArray();
            }

            @Override
            public boolean shouldRetry() {
                return false;
            }
        }
    }

    private static String publicParts(Path identityFile) throws IOException {
        StringBuilder text = new StringBuilder();
        String name = identityFile.toString();
        for (Path file : List.of(Path.of(name.endsWith(".pub") ? name : name + ".pub"), Path.of(name + "-cert.pub"))) {
            text.append(Files.isReadable(file) ? Files.readString(file, ISO_8859_1) : "");
        }
        return text.toString();
    }

    private static final class Answers implements PasswordFinder {
        private final IntFunction<Optional<String>> source;
        private final int maxTries;
        private int given;
        private boolean declined;

        Answers(IntFunction<Optional<String>> source, int maxTries) {
            this.source = source;
            this.maxTries = maxTries;
        }

        @Override
        public char[] reqPassword(Resource<?> resource) {
            Optional<String> answer = declined || given >= maxTries ? Optional.empty() : source.apply(given++);
            declined = answer.isEmpty();
            // sshj fails hard on an empty passphrase, and merely gives up on a wrong one.
            return answer.filter(text -> !text.isEmpty()).orElse(" ").toCharArray();
        }

        @Override
        public boolean shouldRetry(Resource<?> resource) {
            return !declined && given < maxTries;
        }
    }
}
