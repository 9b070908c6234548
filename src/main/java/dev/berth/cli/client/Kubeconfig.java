package dev.berth.cli.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.fabric8.kubernetes.api.model.AuthInfo;
import io.fabric8.kubernetes.api.model.Cluster;
import io.fabric8.kubernetes.api.model.Context;
import io.fabric8.kubernetes.api.model.ExecConfig;
import io.fabric8.kubernetes.api.model.NamedAuthInfo;
import io.fabric8.kubernetes.api.model.NamedCluster;
import io.fabric8.kubernetes.api.model.NamedContext;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.internal.CertUtils;
import io.fabric8.kubernetes.client.internal.KubeConfigUtils;
import io.fabric8.kubernetes.client.utils.Utils;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The chosen context of the user's kubeconfig files, as fabric8 merges them. It passes over {@code
 * tokenFile}, impersonation and most proxies, so those are added here.
 */
final class Kubeconfig {
  private final List<Path> paths;
  private final Map<String, String> environment;
  private final Config config;
  private final Optional<Cluster> cluster;
  private final AuthInfo user;
  private final @Nullable ExecConfig plugin;
  private final boolean inPod;

  Kubeconfig(@Nullable Path given, @Nullable String context, Map<String, String> environment) {
    this.environment = environment;
    paths = given == null ? usualPaths(environment) : List.of(given);
    var files =
        paths.stream()
            .filter(path -> given != null || Files.exists(path))
            .flatMap(path -> parse(path).stream())
            .toList();
    inPod = given == null && files.isEmpty() && environment.containsKey("KUBERNETES_SERVICE_HOST");
    config = inPod ? Config.autoConfigure(null) : Config.empty();

    // fabric8 would run the plugin at once, and take what it prints for the user as its answer.
    List<NamedAuthInfo> users =
        files.stream()
            .flatMap(file -> orNone(file.getUsers()))
            .filter(it -> it.getUser() != null)
            .toList();
    Map<String, @Nullable ExecConfig> plugins = new HashMap<>();
    for (NamedAuthInfo each : users) {
      if (!plugins.containsKey(each.getName())) {
        plugins.put(each.getName(), each.getUser().getExec());
      }
      each.getUser().setExec(null);
    }
    // It also fails on a cluster with no server.
    files.stream()
        .map(file -> file.getClusters())
        .filter(Objects::nonNull)
        .forEach(
            clusters ->
                clusters.removeIf(
                    it ->
                        it.getCluster() == null
                            || Utils.isNullOrEmpty(it.getCluster().getServer())));
    KubeConfigUtils.merge(
        config, context, files.toArray(io.fabric8.kubernetes.api.model.Config[]::new));

    NamedContext chosen = config.getCurrentContext();
    String wanted =
        Stream.concat(
                Stream.ofNullable(context), files.stream().map(file -> file.getCurrentContext()))
            .filter(Utils::isNotNullOrEmpty)
            .findFirst()
            .orElse(null);
    if (wanted != null && (chosen == null || !wanted.equals(chosen.getName()))) {
      throw new IllegalArgumentException("there is no context " + wanted + " in " + names());
    }
    Context names = chosen == null ? new Context() : chosen.getContext();
    cluster =
        files.stream()
            .flatMap(file -> orNone(file.getClusters()))
            .filter(it -> it.getName() != null && it.getName().equals(names.getCluster()))
            .map(NamedCluster::getCluster)
            .findFirst();
    user =
        users.stream()
            .filter(it -> it.getName() != null && it.getName().equals(names.getUser()))
            .map(NamedAuthInfo::getUser)
            .findFirst()
            .orElseGet(AuthInfo::new);
    plugin = plugins.get(names.getUser());
  }

  String namespace() {
    return Utils.isNullOrEmpty(config.getNamespace()) ? "default" : config.getNamespace();
  }

  /** The API server's URL, or empty. */
  String server() {
    String server = inPod ? config.getMasterUrl() : cluster.map(Cluster::getServer).orElse("");
    return server.isEmpty() || server.contains("://") ? server : "https://" + server;
  }

  /**
   * The user's bearer token, or empty. One that is given takes its place. This may run the
   * credential plugin.
   */
  String token(@Nullable String given) {
    if (given == null && user.getTokenFile() != null) {
      config.setAutoOAuthToken(
          new String(read(userFile().resolveSibling(user.getTokenFile())), UTF_8));
    } else if (given == null && plugin != null && Utils.isNullOrEmpty(config.getAutoOAuthToken())) {
      new CredentialPlugin(plugin, userFile(), cluster.orElseGet(Cluster::new), config).logIn();
    }
    String token =
        requireNonNullElse(given, requireNonNullElse(config.getAutoOAuthToken(), "")).strip();
    // The complaint about such a header would quote the token.
    if (!token.matches("\\p{Graph}*")) {
      throw new IllegalArgumentException("the token has spaces or line breaks in it");
    }
    return token;
  }

  private Path userFile() {
    return KubeConfigUtils.getFileWithNamedAuthInfo(config.getCurrentContext()).toPath();
  }

  /** What a client needs to call the API server. Credentials are sent over TLS alone. */
  Optional<Config> apiServer(@Nullable String givenToken) {
    if (server().isEmpty()) {
      return Optional.empty();
    }
    URI url = URI.create(server());
    if (url.getHost() == null) {
      throw new IllegalArgumentException("the kubeconfig's server is no URL: " + server());
    }
    boolean secure = Endpoint.isSecure(url);
    String token = secure ? token(givenToken) : "";
    ConfigBuilder client =
        new ConfigBuilder(secure ? config : Config.empty())
            .withAutoConfigure(false)
            .withMasterUrl(server())
            .withAuthProvider(null)
            .withOauthTokenProvider(() -> token)
            .withNoProxy();
    if (givenToken != null) {
      client
          .withClientCertFile(null)
          .withClientCertData(null)
          .withClientKeyFile(null)
          .withClientKeyData(null);
    } else if (secure) {
      client.withClientKeyAlgo(keyAlgorithm());
    }
    if (secure && Utils.isNotNullOrEmpty(user.getAs())) {
      client
          .withImpersonateUsername(user.getAs())
          .withImpersonateGroups(orNone(user.getAsGroups()).toArray(String[]::new));
    }
    String proxy =
        Proxies.asUrl(
            Proxies.forServer(url, cluster.map(Cluster::getProxyUrl).orElse(""), environment));
    return Optional.of(client.withHttpProxy(proxy).withHttpsProxy(proxy).build());
  }

  /** fabric8 goes by the key's header, which in PKCS #8 does not say. */
  private @Nullable String keyAlgorithm() {
    if (config.getClientCertData() == null && config.getClientCertFile() == null) {
      return null;
    }
    try (InputStream pem =
        CertUtils.getInputStreamFromDataOrFile(
            config.getClientCertData(), config.getClientCertFile())) {
      return CertificateFactory.getInstance("X.509")
          .generateCertificate(pem)
          .getPublicKey()
          .getAlgorithm();
    } catch (IOException | CertificateException failure) {
      throw new IllegalArgumentException(
          "cannot read the kubeconfig's client certificate: " + failure.getMessage(), failure);
    }
  }

  /** Why there is no {@link #apiServer}. */
  String lack() {
    NamedContext context = config.getCurrentContext();
    if (context != null) {
      return "the context " + context.getName() + " names no cluster that has a server";
    }
    return paths.stream().anyMatch(Files::exists)
        ? names() + " has no current context"
        : "there is no kubeconfig at " + names();
  }

  static byte[] read(Path file) {
    try {
      return Files.readAllBytes(file);
    } catch (IOException failure) {
      throw new UncheckedIOException(
          file + (Files.isRegularFile(file) ? " cannot be read" : " is not a file"), failure);
    }
  }

  private static Optional<io.fabric8.kubernetes.api.model.Config> parse(Path file) {
    // fabric8 fails on a file with nothing in it.
    if (new String(read(file), UTF_8)
        .lines()
        .allMatch(line -> line.isBlank() || line.strip().startsWith("#"))) {
      return Optional.empty();
    }
    try {
      return Optional.of(KubeConfigUtils.parseConfig(file.toAbsolutePath().toFile()));
    } catch (RuntimeException failure) {
      // The parser's own message quotes lines, which may hold a token.
      throw new IllegalArgumentException(
          "cannot read " + file + " as a kubeconfig: 'kubectl config view' shows where", failure);
    }
  }

  private static <T> Stream<T> orNone(@Nullable List<T> list) {
    return list == null ? Stream.of() : list.stream();
  }

  private String names() {
    return paths.stream().map(Path::toString).collect(joining(File.pathSeparator));
  }

  private static List<Path> usualPaths(Map<String, String> environment) {
    String listed = environment.getOrDefault("KUBECONFIG", "");
    return listed.isEmpty()
        ? List.of(
            Path.of(
                environment.getOrDefault("HOME", System.getProperty("user.home")),
                ".kube",
                "config"))
        : Stream.of(listed.split(File.pathSeparator))
            .filter(name -> !name.isEmpty())
            .map(Path::of)
            .toList();
  }
}
