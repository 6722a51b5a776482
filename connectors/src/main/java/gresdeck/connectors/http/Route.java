package gresdeck.connectors.http;

import static java.util.Objects.requireNonNullElse;

import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Words;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManagerFactory;

/** How a request reaches a server: the proxy from the usual environment variables, and the certificates for TLS. */
record Route(Map<String, String> environment, Optional<SSLSocketFactory> tls) {

    /** Empty where no variable applies, so that Java's own settings do. Loopback is never sent to a proxy. */
    Optional<Proxy> proxyFor(URI target) {
        String host = Words.lower(requireNonNullElse(target.getHost(), ""));
        boolean isExempt = host.matches("localhost|127\\..*|\\[::1]")
                || Stream.of(variable("no_proxy").split("[, ]+"))
                        .map(name ->
                                Words.lower(name).replaceFirst("^\\*?\\.", "").replaceFirst(":\\d+$", ""))
                        .anyMatch(name -> name.equals("*") || host.equals(name) || host.endsWith("." + name));
        String named = variable(target.getScheme() + "_proxy");
        if (named.isEmpty() || isExempt) {
            return Optional.empty();
        }
        Matcher proxy =
                Pattern.compile("(?:http://)?([\\w.-]+)(?::(\\d{1,5}))?/?").matcher(named);
        if (!proxy.matches()) {
            throw new BadInputException(
                    target.getScheme() + "_proxy must be http://HOST:PORT, without a user or a password.");
        }
        return Optional.of(new Proxy(
                Proxy.Type.HTTP,
                InetSocketAddress.createUnresolved(
                        proxy.group(1), Integer.parseInt(requireNonNullElse(proxy.group(2), "80")))));
    }

    private String variable(String name) {
        return environment
                .getOrDefault(name, environment.getOrDefault(name.toUpperCase(Locale.ROOT), ""))
                .strip();
    }

    /** The client's key and certificate are in a PKCS #12 file, and the site's authority in a PEM file. Either path may be empty. */
    static SSLContext tls(String clientFile, String password, String authorityFile)
            throws IOException, GeneralSecurityException {
        KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keys.init(
                clientFile.isEmpty() ? null : KeyStore.getInstance(new File(clientFile), password.toCharArray()),
                password.toCharArray());
        KeyStore authorities = null;
        if (!authorityFile.isEmpty()) {
            authorities = KeyStore.getInstance(KeyStore.getDefaultType());
            authorities.load(null, null);
            try (InputStream pem = Files.newInputStream(Path.of(authorityFile))) {
                for (Certificate one : CertificateFactory.getInstance("X.509").generateCertificates(pem)) {
                    authorities.setCertificateEntry("authority " + authorities.size(), one);
                }
            }
        }
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(authorities);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
        return context;
    }
}
