package dev.berth.sandbox;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.vertx.VertxHttpClientFactory;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;

/**
 * A running control plane: etcd, the API server with Berth's CRDs, the controller manager and a
 * stand-in kubelet. The caller adds nodes, Berth and schedulers:
 *
 * <pre>{@code
 * try (Sandbox sandbox = Sandbox.start(Programs.find(System.err::println))) {
 *   sandbox.createAll(FakeNode.racks(3, 4, node -> node.gpus(8)));
 *   BerthLaunch berth = BerthLaunch.onFreePorts();
 *   sandbox.startBerth(berth);
 *   sandbox.startScheduler(berth);
 * }
 * }</pre>
 *
 * <p>Its processes and files go when it is closed or the JVM ends, however that happens.
 */
public final class Sandbox implements AutoCloseable {
  private static final String CONTROLLER_MANAGER = "kube-controller-manager";
  private static final int PARALLEL_CREATES = 8;
  private static final int WATCH_RECONNECT_MILLIS = 100;
  private static final int REQUEST_TIMEOUT_MILLIS = 120_000;

  private final Programs programs;
  private final ProcessGroup group;
  private final Credentials credentials;
  private final Commands commands;
  private final List<Component> components = new CopyOnWriteArrayList<>();
  private final URI server = Loopback.https(Loopback.freePort());
  private final Path kubeconfig;
  private final Component apiServer;
  private final KubernetesClient client;
  private final Kubelet kubelet;

  private Sandbox(Programs programs, Features features, ProcessGroup group) throws IOException {
    this.programs = programs;
    this.group = group;
    credentials = new Credentials(group.directory());
    commands = new Commands(programs, credentials, group.directory(), features);
    kubeconfig = kubeconfigFor("admin", credentials.adminToken());

    URI etcd = Loopback.http(Loopback.freePort());
    URI peers = Loopback.http(Loopback.freePort());
    launch("etcd", commands.etcd(etcd, peers), Map.of(), etcd.resolve("/health"));
    apiServer =
        launch(
            "kube-apiserver",
            commands.apiServer(server.getPort(), etcd),
            Map.of(),
            server.resolve("/readyz"));
    // The client needs the certificate, which the API server writes just before its key.
    apiServer.await(() -> Files.exists(credentials.certificateKey()));
    client = newClient(kubeconfig);
    kubelet = new Kubelet(client);
  }

  public static Sandbox start(Programs programs) {
    return start(programs, Features.DEFAULT);
  }

  public static Sandbox start(Programs programs, Features features) {
    try {
      ProcessGroup group = new ProcessGroup();
      Runnable undo = group::close;
      try {
        Sandbox sandbox = new Sandbox(programs, features, group);
        undo = sandbox::close;
        sandbox.startControllers();
        return sandbox;
      } catch (IOException | RuntimeException e) {
        undo.run();
        throw e;
      }
    } catch (IOException e) {
      throw new SandboxException("cannot start the sandbox", e);
    }
  }

  /** An administrator's client. It retries nothing, so that a refusal shows at once. */
  public KubernetesClient client() {
    return client;
  }

  /** An administrator's kubeconfig, for kubectl. */
  public Path kubeconfig() {
    return kubeconfig;
  }

  /** Writes a kubeconfig for another bearer token, such as a ServiceAccount's. */
  public Path kubeconfigFor(String name, String token) {
    return write(name + ".kubeconfig", credentials.kubeconfig(server, token));
  }

  /** Holds the logs, and is removed with the sandbox. */
  public Path directory() {
    return group.directory();
  }

  public Programs programs() {
    return programs;
  }

  /** Whether this version of Kubernetes has Dynamic Resource Allocation. */
  public boolean hasDevices() {
    return client.getApiResources("resource.k8s.io/v1") != null;
  }

  public Kubelet kubelet() {
    return kubelet;
  }

  public Component apiServer() {
    return apiServer;
  }

  /** Everything that was ever started, running or not, oldest first. */
  public List<Component> components() {
    return List.copyOf(components);
  }

  /** Starts the packaged Berth, and returns once it is ready. */
  public Component startBerth(BerthLaunch berth) {
    return startBerth("berth", berth);
  }

  /** Starts a Berth under a name of its own, which also names its log. */
  public Component startBerth(String name, BerthLaunch berth) {
    Map<String, String> environment = new HashMap<>(berth.environment());
    environment.putIfAbsent("KUBECONFIG", kubeconfig.toString());
    // As the chart does, beside the shipped configuration of kube-scheduler.
    environment.putIfAbsent("BERTH_EXTENDER_ALL_NODES", "true");
    return start(
        name, berth.command(), environment, berth.managementUrl().resolve("/q/health/ready"));
  }

  /** Starts kube-scheduler with the shipped configuration, for the profile {@code berth}. */
  public Component startScheduler(BerthLaunch berth) {
    return startScheduler(
        "kube-scheduler", SchedulerConfig.shipped(berth.url()).connectedTo(kubeconfig));
  }

  /** Starts kube-scheduler with no extender, for the profile {@code default-scheduler}. */
  public Component startStockScheduler() {
    return startScheduler("default-scheduler", SchedulerConfig.stock().connectedTo(kubeconfig));
  }

  /** Starts kube-scheduler. Leader election is off unless an argument turns it on. */
  public Component startScheduler(String name, SchedulerConfig config, String... arguments) {
    return startScheduler(name, List.of(), config, arguments);
  }

  /** Starts kube-scheduler through a command that ends by executing its arguments. */
  public Component startScheduler(
      String name, List<String> launcher, SchedulerConfig config, String... arguments) {
    int port = Loopback.freePort();
    Path file = write(name + ".yaml", config.yaml());
    List<String> command = new ArrayList<>(launcher);
    command.addAll(commands.scheduler(port, file, List.of(arguments)));
    return start(name, command, Map.of(), Loopback.https(port).resolve("/healthz"));
  }

  /** Starts any program as part of the sandbox, and returns once {@code health} answers 200. */
  public Component start(
      String name, List<String> command, Map<String, String> environment, URI health) {
    Component component = launch(name, command, environment, health);
    component.awaitReady();
    return component;
  }

  /** The text at a component's {@linkplain Component#url URL}, such as its metrics. */
  public String get(URI url) {
    try {
      return new Requests(client).get(url);
    } catch (IOException e) {
      throw new SandboxException("cannot get " + url, e);
    }
  }

  /** Creates nodes, pods or anything else, several at a time and so only roughly in order. */
  public void createAll(Collection<? extends HasMetadata> resources) {
    List<Callable<HasMetadata>> creates =
        resources.stream()
            .<Callable<HasMetadata>>map(resource -> () -> client.resource(resource).create())
            .toList();
    ExecutorService pool = Executors.newFixedThreadPool(PARALLEL_CREATES);
    try {
      for (Future<HasMetadata> created : creates.stream().map(pool::submit).toList()) {
        created.get();
      }
    } catch (ExecutionException e) {
      throw new SandboxException("cannot create a resource", e);
    } catch (InterruptedException e) {
      throw SandboxException.interrupted(e);
    } finally {
      pool.shutdownNow();
    }
  }

  /** From now on a bound pod stays Pending, and no controller makes or removes anything. */
  public void stopKubeletAndControllers() {
    kubelet.stop();
    components.stream().filter(it -> it.name().equals(CONTROLLER_MANAGER)).forEach(Component::kill);
  }

  @Override
  public void close() {
    try (group;
        client) {
      kubelet.stop();
    }
  }

  private void startControllers() throws IOException {
    components.forEach(Component::awaitReady);
    int port = Loopback.freePort();
    Component controllerManager =
        launch(
            CONTROLLER_MANAGER,
            commands.controllerManager(port, kubeconfig, hasDevices()),
            Map.of(),
            Loopback.https(port).resolve("/healthz"));
    Crds.install(client);
    kubelet.start();
    controllerManager.awaitReady();
  }

  private Component launch(
      String name, List<String> command, Map<String, String> environment, URI health) {
    BooleanSupplier ready = () -> new Requests(client).isHealthy(health);
    Component component = new Component(group, name, command, environment, health, ready);
    components.add(component);
    return component;
  }

  private Path write(String name, String content) {
    try {
      return Files.writeString(group.directory().resolve(name), content);
    } catch (IOException e) {
      throw new SandboxException("cannot write " + name, e);
    }
  }

  private static KubernetesClient newClient(Path kubeconfig) {
    Config config = Config.fromKubeconfig(kubeconfig.toFile());
    config.setRequestRetryBackoffLimit(0);
    config.setRequestTimeout(REQUEST_TIMEOUT_MILLIS);
    config.setWatchReconnectInterval(WATCH_RECONNECT_MILLIS);
    return new KubernetesClientBuilder()
        .withConfig(config)
        .withHttpClientFactory(new VertxHttpClientFactory())
        .build();
  }
}
