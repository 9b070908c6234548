package dev.berth.sandbox;

import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The command line of each program of the control plane. */
record Commands(Programs programs, Credentials credentials, Path directory, Features features) {
  /** High enough that the API server is the limit, not a client's own throttle. */
  static final int CLIENT_REQUESTS_PER_SECOND = 5_000;

  // Not node-lifecycle: fake nodes send no heartbeats, so it would evict everything.
  private static final List<String> CONTROLLERS =
      List.of(
          "clusterrole-aggregation-controller",
          "cronjob-controller",
          "daemonset-controller",
          "deployment-controller",
          "disruption-controller",
          "ephemeral-volume-controller",
          "garbage-collector-controller",
          "job-controller",
          "namespace-controller",
          "persistentvolume-binder-controller",
          "persistentvolume-protection-controller",
          "persistentvolumeclaim-protection-controller",
          "pod-garbage-collector-controller",
          "replicaset-controller",
          "serviceaccount-controller",
          "statefulset-controller",
          "taint-eviction-controller",
          "ttl-after-finished-controller");

  List<String> etcd(URI clients, URI peers) {
    return List.of(
        programs.path("etcd").toString(),
        "--data-dir=" + directory.resolve("etcd"),
        "--listen-client-urls=" + clients,
        "--advertise-client-urls=" + clients,
        "--listen-peer-urls=" + peers,
        "--initial-advertise-peer-urls=" + peers,
        "--initial-cluster=default=" + peers,
        "--quota-backend-bytes=" + (8L << 30),
        "--unsafe-no-fsync");
  }

  List<String> apiServer(int port, URI etcd) {
    Stream<String> common =
        Stream.of(
            programs.path("kube-apiserver").toString(),
            "--etcd-servers=" + etcd,
            "--bind-address=" + Loopback.HOST,
            "--advertise-address=" + Loopback.HOST,
            "--secure-port=" + port,
            "--endpoint-reconciler-type=none",
            "--service-cluster-ip-range=10.96.0.0/16",
            "--cert-dir=" + credentials.certificateDirectory(),
            "--service-account-key-file=" + credentials.serviceAccountKey(),
            "--service-account-signing-key-file=" + credentials.serviceAccountKey(),
            "--service-account-issuer=https://kubernetes.default.svc",
            "--token-auth-file=" + credentials.tokenFile(),
            "--authorization-mode=RBAC",
            // With no node-lifecycle controller, nothing would lift a new node's not-ready taint.
            "--disable-admission-plugins=ServiceAccount,TaintNodesByCondition",
            "--delete-collection-workers=8",
            // Without it, SIGTERM waits a minute for open watches.
            "--shutdown-watch-termination-grace-period=1s");
    return Stream.concat(common, features.ofApiServer().stream()).toList();
  }

  List<String> controllerManager(int port, Path kubeconfig, boolean hasDevices) {
    return serving(
        "kube-controller-manager",
        port,
        List.of(
            "--kubeconfig=" + kubeconfig,
            "--controllers="
                + String.join(",", CONTROLLERS)
                + (hasDevices ? ",resourceclaim-controller" : ""),
            "--flex-volume-plugin-dir=" + directory.resolve("volume-plugins"),
            "--kube-api-qps=" + CLIENT_REQUESTS_PER_SECOND,
            "--kube-api-burst=" + CLIENT_REQUESTS_PER_SECOND));
  }

  List<String> scheduler(int port, Path config, List<String> arguments) {
    return serving(
        "kube-scheduler",
        port,
        Stream.concat(Stream.of("--config=" + config), arguments.stream()).toList());
  }

  /** A later argument overrides an earlier one, so callers can turn leader election back on. */
  private List<String> serving(String program, int port, List<String> arguments) {
    Stream<String> common =
        Stream.of(
            programs.path(program).toString(),
            "--bind-address=" + Loopback.HOST,
            "--secure-port=" + port,
            "--tls-cert-file=" + credentials.certificate(),
            "--tls-private-key-file=" + credentials.certificateKey(),
            "--authorization-always-allow-paths=/healthz,/readyz,/livez,/metrics",
            // A restart would otherwise wait for the Lease of its former self.
            "--leader-elect=false");
    return Stream.concat(common, Stream.concat(features.gates().stream(), arguments.stream()))
        .toList();
  }
}
