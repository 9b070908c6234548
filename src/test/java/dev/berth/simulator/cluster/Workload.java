package dev.berth.simulator.cluster;

import static dev.berth.core.Facts.pod;

import dev.berth.core.Facts.PodFacts;
import dev.berth.core.model.Constraints;
import dev.berth.core.model.Keys;
import dev.berth.core.model.LabelSelector;
import dev.berth.core.model.Owner;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodStatus;
import dev.berth.core.model.Resources;
import dev.berth.core.model.keys.ExpectedPods;
import dev.berth.core.model.workload.Index;
import dev.berth.core.whatif.Submission;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A workload to submit: its controller, its pod template, and how its pods behave. */
public final class Workload {
  public static final String GPU = "nvidia.com/gpu";

  /** Every pod has this label, with its workload's name. */
  public static final String APP = "app";

  public static final String SPARK_ROLE = "spark-role";
  public static final String DRIVER = "driver";

  /** Another scheduler's keys for a gang. */
  public enum Scheduler {
    KUEUE("kueue.x-k8s.io/pod-group-name", "kueue.x-k8s.io/pod-group-total-count"),
    COSCHEDULING(
        "pod-group.scheduling.sigs.k8s.io/name", "pod-group.scheduling.sigs.k8s.io/min-available");

    public final String groupLabel;
    public final String sizeKey;

    Scheduler(String groupLabel, String sizeKey) {
      this.groupLabel = groupLabel;
      this.sizeKey = sizeKey;
    }
  }

  /** What looks after the pods. */
  public enum Kind {
    /** Replaces a pod as soon as it is terminating. */
    DEPLOYMENT("Deployment"),
    /** Replaces a pod once it is gone, under the same name. */
    STATEFUL_SET("StatefulSet"),
    /** Replaces a pod once it has failed or is gone, unless it succeeded. */
    JOB("Job"),
    /** An operator whose resource Berth does not watch. It acts as a Job does. */
    CUSTOM("Training"),
    /** Nothing replaces a pod. */
    BARE("Pod");

    final String apiKind;

    Kind(String apiKind) {
      this.apiKind = apiKind;
    }
  }

  final Kind kind;
  final int pods;
  final Needs needs;
  @Nullable Duration runtime;
  @Nullable Duration exitTime = Duration.ofSeconds(2);
  List<String> startNodes = List.of();
  boolean hasDriver;
  private final String namespace;
  private final String name;
  private final Map<String, String> labels = new TreeMap<>();
  private final Map<String, String> annotations = new TreeMap<>();
  private final List<Consumer<PodFacts>> template = new ArrayList<>();
  private final Set<String> traits = new TreeSet<>();

  private Resources requests = Resources.NONE;
  private @Nullable Resources leaderRequests;
  private int priority;

  private boolean managed = true;

  private boolean behindGate;
  private boolean indexed;
  private @Nullable IntFunction<String> roles;

  public Workload(Kind kind, String namespace, String name, int pods) {
    this.kind = kind;
    this.namespace = namespace;
    this.name = name;
    this.pods = pods;
    needs = new Needs(namespace, name);
    labels.put(APP, name);
    if (kind == Kind.DEPLOYMENT) {
      labels.put("pod-template-hash", "5d9c7b");
    }
  }

  public static Workload deployment(String namespace, String name, int replicas) {
    return new Workload(Kind.DEPLOYMENT, namespace, name, replicas);
  }

  public static Workload job(String namespace, String name, int pods) {
    return new Workload(Kind.JOB, namespace, name, pods);
  }

  public static Workload barePods(String namespace, String name, int pods) {
    return new Workload(Kind.BARE, namespace, name, pods);
  }

  /**
   * Its first pod is a driver, which creates the workers once it runs. They are deleted when it has
   * ended, and an operator replaces a driver that did not succeed.
   */
  public static Workload spark(String namespace, String name, Resources driver, int workers) {
    Workload application = new Workload(Kind.CUSTOM, namespace, name, 1 + workers).leader(driver);
    application.hasDriver = true;
    return application.label("spark-app-selector", name);
  }

  /** Its driver says that it will create this many workers, of the size that is set so far. */
  public Workload declaresWorkers(int count) {
    return annotation(Keys.WORKERS, Integer.toString(count))
        .annotation(Keys.WORKER_REQUESTS, ExpectedPods.write(requests));
  }

  /** Declares its gang, if it has one of several pods, as it would to that scheduler. */
  public Workload inKeysOf(Scheduler scheduler) {
    if (annotations.getOrDefault(Keys.MIN_PODS, "").matches("[2-9]")) {
      labels.remove(Keys.WORKLOAD);
      labels.put(scheduler.groupLabel, name);
      (scheduler == Scheduler.KUEUE ? annotations : labels)
          .put(scheduler.sizeKey, annotations.remove(Keys.MIN_PODS));
    }
    return this;
  }

  public String namespace() {
    return namespace;
  }

  public String name() {
    return name;
  }

  /** How many pods it is submitted with. */
  public int size() {
    return pods;
  }

  /** Adds to what each pod requests. */
  public Workload requests(Resources more) {
    requests = requests.plus(more);
    return this;
  }

  public Workload cpu(int cores) {
    return requests(Resources.of(Resources.CPU, cores * 1000L));
  }

  public Workload gpus(int count) {
    return requests(Resources.of(GPU, count));
  }

  /** Its first pod, and each that replaces it, requests this instead. */
  public Workload leader(Resources its) {
    leaderRequests = its;
    return this;
  }

  /** Gives its pods rules about other pods, volumes or claims for devices. */
  public Workload needs(Consumer<Needs> more) {
    more.accept(needs);
    return this;
  }

  /**
   * Drops its plain request for GPUs, which no pod has beside a claim, and returns their number.
   */
  public int takeGpus() {
    int count = (int) requests.get(GPU);
    requests = Gpus.without(requests);
    leaderRequests = leaderRequests == null ? null : Gpus.without(leaderRequests);
    return count;
  }

  /** All of its pods are the gang. */
  public Workload gang() {
    return minPods(pods);
  }

  public Workload minPods(int size) {
    if (kind == Kind.BARE) {
      labels.put(Keys.WORKLOAD, name);
    }
    return annotation(Keys.MIN_PODS, Integer.toString(size));
  }

  /** Zero if it is no gang. */
  public int gangSize() {
    String size = annotations.getOrDefault(Keys.MIN_PODS, "");
    return size.matches("[0-9]+") ? Integer.parseInt(size) : 0;
  }

  /** Each pod has an index, which its replacement takes over. */
  public Workload indexed() {
    indexed = true;
    return this;
  }

  /** Each pod has the role for its index. */
  public Workload roles(IntFunction<String> byIndex) {
    roles = byIndex;
    return this;
  }

  public Workload priority(int value) {
    priority = value;
    return this;
  }

  public Workload serviceAccount(String account) {
    template.add(pod -> pod.serviceAccount(account));
    return this;
  }

  public Workload label(String key, String value) {
    labels.put(key, value);
    return this;
  }

  public Workload annotation(String key, String value) {
    annotations.put(key, value);
    return this;
  }

  public Workload selects(String nodeLabel, String value) {
    template.add(pod -> pod.selecting(nodeLabel, value));
    traits.add(" with a selector");
    return this;
  }

  public Workload tolerates(String taintKey) {
    template.add(pod -> pod.tolerating(taintKey));
    traits.add(" with a toleration");
    return this;
  }

  public boolean isManaged() {
    return managed;
  }

  /** Its pods name another profile of the same kube-scheduler. */
  public Workload unmanaged() {
    managed = false;
    template.add(PodFacts::unmanaged);
    return this;
  }

  public Workload denied(Denial what) {
    return label(Denial.LABEL, what.name());
  }

  public Workload neverEvicts() {
    template.add(PodFacts::neverEvicts);
    traits.add(" never evicts");
    return this;
  }

  public Workload gated() {
    template.add(pod -> pod.gatedBy("example.com/gate"));
    return this;
  }

  /** Its pods are created with Berth's gate. */
  public Workload behindGate() {
    behindGate = true;
    return this;
  }

  /** Each pod succeeds after running this long. Otherwise it runs for ever. */
  public Workload runsFor(Duration time) {
    runtime = time;
    return this;
  }

  /** Its pods ask for this grace period, and use all that they are given. */
  public Workload gracePeriod(Duration time) {
    template.add(pod -> pod.gracePeriod(time));
    exitTime = time;
    return this;
  }

  /** A terminating pod stays for ever. */
  public Workload neverExits() {
    exitTime = null;
    return this;
  }

  /** Its first pods are created bound, and dealt out to these nodes in turn. */
  public Workload startsOn(String... nodes) {
    startNodes = List.of(nodes);
    return this;
  }

  public Constraints.PodSelector ownPods() {
    return Constraints.PodSelector.inNamespace(namespace, LabelSelector.of(APP, name));
  }

  public boolean owns(PodInfo pod) {
    return pod.ref().namespace().equals(namespace) && name.equals(pod.labels().get(APP));
  }

  /** What to ask what-if, in place of submitting it. */
  public List<Submission> asSubmissions() {
    List<PodInfo> all =
        IntStream.range(0, pods)
            .mapToObj(i -> newPod(i, name + "-" + i, "proposed-" + name + "-" + i, Instant.EPOCH))
            .toList();
    return kind == Kind.BARE
        ? all.stream().map(pod -> submission(pod.ref().name(), List.of(pod))).toList()
        : List.of(submission(name, all));
  }

  private Submission submission(String itsName, List<PodInfo> itsPods) {
    return new Submission(
        new Submission.Id(kind.apiKind, namespace, itsName), itsPods, false, Submission.ENDLESS);
  }

  PodInfo newPod(int index, String podName, String uid, Instant createdAt) {
    PodFacts pod =
        pod(podName, index == 0 && leaderRequests != null ? leaderRequests : requests)
            .in(namespace)
            .uid(uid)
            .createdBy(owner(), createdAt)
            .priority(priority);
    labels.forEach(pod::label);
    annotations.forEach(pod::annotation);
    template.forEach(setting -> setting.accept(pod));
    if (indexed) {
      pod.label(Index.OF_A_JOB, Integer.toString(index));
    }
    if (roles != null) {
      pod.label(Keys.ROLE, roles.apply(index));
    }
    if (hasDriver) {
      pod.label(SPARK_ROLE, index == 0 ? DRIVER : "executor");
    }
    boolean hidden = behindGate && managed && startNodes.isEmpty();
    return needs
        .addedTo(pod.info(), index)
        .withStatus(PodStatus.NEW.withGate(hidden ? PodStatus.Gate.HIDDEN : PodStatus.Gate.NONE));
  }

  private @Nullable Owner owner() {
    String uid = "owner-" + namespace + "-" + name;
    return switch (kind) {
      case DEPLOYMENT -> new Owner("ReplicaSet", name + "-5d9c7b", uid);
      case STATEFUL_SET, JOB, CUSTOM -> new Owner(kind.apiKind, name, uid);
      case BARE -> null;
    };
  }

  @Override
  public String toString() {
    return "%s %s/%s: %d x (%s)%s, priority %d %s%s%s"
        .formatted(
            kind.apiKind,
            namespace,
            name,
            pods,
            requests,
            leaderRequests == null ? "" : " led by (" + leaderRequests + ")",
            priority,
            annotations,
            managed ? "" : " unmanaged",
            String.join("", traits) + needs);
  }
}
