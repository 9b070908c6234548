package dev.berth.cli.client;

import dev.berth.kube.Clients;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The options that say which Berth to ask, and the search for it. */
public final class ServiceOptions {
  @Spec(Spec.Target.MIXEE)
  CommandSpec command;

  @Option(
      names = "--kubeconfig",
      paramLabel = "FILE",
      description = "In place of KUBECONFIG or ~/.kube/config.")
  @Nullable Path kubeconfigFile;

  @Option(
      names = "--context",
      paramLabel = "NAME",
      description = "In place of the current context.")
  @Nullable String context;

  @Option(
      names = {"-s", "--server"},
      paramLabel = "URL",
      description = "Berth's address (default: one on this machine, else the cluster's leader).")
  @Nullable URI server;

  @Option(
      names = "--token",
      paramLabel = "TOKEN",
      description = "A Kubernetes bearer token, in place of the kubeconfig's.")
  @Nullable String token;

  @Option(
      names = "--certificate-authority",
      paramLabel = "FILE",
      description = "PEM certificates that vouch for --server (default: Java's own).")
  @Nullable Path certificateAuthority;

  @Option(
      names = "--berth-namespace",
      paramLabel = "NAME",
      description = "Where Berth is installed (default: berth, else wherever it is).")
  @Nullable String berthNamespace;

  @Option(
      names = "--berth-release",
      paramLabel = "NAME",
      description = "Berth's Helm release, if there are several.")
  @Nullable String berthRelease;

  private @Nullable Kubeconfig kubeconfig;

  /** The namespace that was given, else the context's. */
  public String namespaceOr(@Nullable String given) {
    return given == null || given.isEmpty() ? kubeconfig().namespace() : given;
  }

  /** Finds the service and puts the question. Throws {@link NoService} if there is none. */
  public <T> T ask(Function<ServiceClient, T> question) {
    return ask(
        question,
        (api, none) -> {
          throw none;
        });
  }

  /** What can still be learnt from the API server when Berth is out of reach. */
  public interface Fallback<T> {
    T answer(KubeApi api, NoService cause);
  }

  public <T> T ask(Function<ServiceClient, T> question, Fallback<T> fallback) {
    check();
    if (server != null) {
      return question.apply(new ServiceClient(direct(server)));
    }
    List<String> tried = new ArrayList<>();
    if (berthNamespace == null && berthRelease == null) {
      try {
        return question.apply(local());
      } catch (Unreachable failure) {
        tried.add("This machine: " + failure.getMessage());
      }
    }
    Optional<Config> apiServer = kubeconfig().apiServer(token);
    if (apiServer.isEmpty()) {
      tried.add("The cluster: " + kubeconfig().lack());
      throw new NoService(tried);
    }
    try (KubernetesClient client = connect(apiServer.get())) {
      KubeApi api = new KubeApi(client);
      try {
        return question.apply(new ServiceClient(new PortForward(client, leader(api))));
      } catch (Unreachable failure) {
        tried.add("The cluster: " + failure.getMessage());
        return fallback.answer(api, new NoService(tried));
      }
    }
  }

  private static KubernetesClient connect(Config config) {
    try {
      return Clients.connect(config);
    } catch (KubernetesClientException unusable) {
      throw new IllegalArgumentException(
          "cannot use the kubeconfig's certificates: " + Unreachable.innermostMessage(unusable),
          unusable);
    }
  }

  private Leader leader(KubeApi api) {
    try {
      return Leader.find(api, berthNamespace, berthRelease);
    } catch (Refused refused) {
      throw new Unreachable("cannot look for the leader", refused);
    }
  }

  private ServiceClient local() {
    List<URI> urls = LocalServices.ofUser().serving(kubeconfig().server());
    if (urls.isEmpty()) {
      throw new Unreachable("you run no 'berth serve' or 'berth demo' for this cluster");
    }
    return urls.stream()
        .map(url -> new ServiceClient(Endpoint.plain(url)))
        .filter(replica -> urls.size() == 1 || replica.leads())
        .findFirst()
        .orElseThrow(() -> new Unreachable("none of " + urls + " leads"));
  }

  private Endpoint direct(URI url) {
    if (!Endpoint.isSecure(url)) {
      return Endpoint.plain(url);
    }
    var trust =
        certificateAuthority == null
            ? null
            : Tls.trusting(Kubeconfig.read(certificateAuthority), certificateAuthority.toString());
    return new Endpoint(
        url,
        Proxies.forServer(url, "", System.getenv()),
        new Endpoint.Secure(Tls.sockets(trust), kubeconfig().token(token)));
  }

  private Kubeconfig kubeconfig() {
    if (kubeconfig == null) {
      kubeconfig = new Kubeconfig(kubeconfigFile, context, System.getenv());
    }
    return kubeconfig;
  }

  private void check() {
    if (server == null) {
      require(certificateAuthority == null, "--certificate-authority goes with --server");
      return;
    }
    require(
        (Endpoint.isSecure(server) || "http".equalsIgnoreCase(server.getScheme()))
            && server.getHost() != null
            && server.getUserInfo() == null
            && server.getQuery() == null
            && server.getFragment() == null,
        "--server must be a URL such as https://berth.example.com");
    require(
        token == null || Endpoint.isSecure(server),
        "--token needs an https --server: a token is never sent in the clear");
  }

  private void require(boolean condition, String message) {
    if (!condition) {
      throw new ParameterException(command.commandLine(), message);
    }
  }
}
