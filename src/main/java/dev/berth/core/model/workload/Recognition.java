package dev.berth.core.model.workload;

import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.model.Keys;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.Terms;
import dev.berth.core.model.keys.Framework;
import dev.berth.core.model.keys.Frameworks;
import dev.berth.core.model.keys.PodKeys;
import dev.berth.core.model.keys.RoleMinimums;
import dev.berth.core.model.keys.UnreadableKind;
import dev.berth.core.model.workload.Membership.Size;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads one pod by the table of frameworks. A gang never counts a pod that may come only later. */
public final class Recognition {
  /** A row that knows the pod, and the object that stands for its group. */
  private record Match(Framework row, WorkloadKey object) {}

  private static final Pattern NUMBER = Pattern.compile("[0-9]{1,9}");
  private static final Set<String> WATCHED_CONTROLLERS = Set.of("Job", "Deployment", "StatefulSet");

  private final PodInfo pod;
  private final List<Framework> added;
  private final Function<WorkloadKey, @Nullable Terms> seenTerms;
  private final @Nullable WorkloadKey controller;
  private final @Nullable Match operator;
  private final @Nullable Match scheduler;
  private final Framework.@Nullable Driver driver;

  /** The {@code added} rows, which are the policy's, go ahead of the built-in operators. */
  public Recognition(
      PodInfo pod, List<Framework> added, Function<WorkloadKey, @Nullable Terms> seenTerms) {
    this.pod = pod;
    this.added = added;
    this.seenTerms = seenTerms;
    WorkloadKey owner = WorkloadKey.ofController(pod);
    controller = owner == null ? null : owner.withoutUid();
    Match own = match(added);
    operator = own != null ? own : match(Frameworks.OPERATORS);
    scheduler = match(Frameworks.SCHEDULERS);
    driver = operator == null ? null : operator.row().driver();
  }

  public Membership read(Collection<UnreadableKind> unreadableKinds) {
    List<WorkloadKey> sources = new ArrayList<>(1);
    for (WorkloadKey source :
        new WorkloadKey[] {objectOf(scheduler), objectOf(operator), controller}) {
      if (source != null && !sources.contains(source)) {
        sources.add(source);
      }
    }
    boolean isDriver = driver != null && driver.is(pod);
    WorkloadKey workload = WorkloadKey.of(pod);
    Size size = null;
    boolean named = workload.isFromLabel();
    if (!named) {
      Match group = group(workload);
      workload = group == null ? workload : workloadOf(group);
      size = group == null ? null : sizeOf(group);
      size = startable(size == null && group == null ? sizeIn(controller) : size, isDriver);
      size = inItsStage(size);
    }
    String minPods = PodKeys.valueOf(pod, Keys.MIN_PODS);
    if (minPods != null && !(isDriver && starts(Framework.Start.CREATES_WORKERS))) {
      size = new Size(Keys.MIN_PODS, minPods);
    }
    boolean cleansUp = Frameworks.cleansUp(pod);
    size = cleansUp ? null : size;
    boolean settled =
        named || minPods != null || cleansUp || starts(Framework.Start.CREATES_WORKERS);
    return new Membership(
        workload,
        size,
        role(named ? null : size),
        size == null ? null : Index.of(pod, operatorsTerms()),
        Segmenting.of(pod, operatorsTerms()),
        queues(sources),
        isDriver,
        isDriver && size == null && createsWorkers(),
        isDriver && size == null && !named && starts(Framework.Start.TIED_TO_WORKERS),
        settled ? null : statement(),
        List.copyOf(sources),
        unseen(settled),
        settled ? null : unreadable(sources, unreadableKinds));
  }

  /** Minimums count only with the size that they were stated for, since a stage may lack a role. */
  private Role role(@Nullable Size size) {
    String own = PodKeys.nameIn(pod, Keys.ROLE);
    int pods = size != null && isNumber(size.text()) ? Integer.parseInt(size.text()) : 0;
    String name = own;
    for (Match match : new Match[] {scheduler, operator}) {
      if (match == null) {
        continue;
      }
      String theirs = own.isEmpty() ? match.row().roleOf(pod) : own;
      Terms terms = termsOf(match.object());
      // A pod that names its role in other words could never meet them.
      if (theirs != null
          && pods > 0
          && terms.size() == pods
          && !terms.roles().isEmpty()
          && (own.isEmpty() || terms.roles().containsKey(own))) {
        return new Role(theirs, terms.roles());
      }
      name = name.isEmpty() && theirs != null ? theirs : name;
    }
    return name.isEmpty() ? Role.NONE : new Role(name, taskGroups(name, pods));
  }

  private Map<String, Integer> taskGroups(String role, int pods) {
    String text = pods == 0 ? null : pod.annotations().get(Frameworks.YUNIKORN_ROLES);
    Map<String, Integer> groups = text == null ? null : RoleMinimums.read(text);
    return groups != null && groups.containsKey(role) && RoleMinimums.total(groups) == pods
        ? groups
        : Map.of();
  }

  /** A launcher, or the leader of a fixed group, is left out: its workers come without it. */
  private boolean createsWorkers() {
    return starts(Framework.Start.CREATES_WORKERS)
        || (operator != null
            && (operator.row().kind().equals(Frameworks.RAY) || added.contains(operator.row())));
  }

  private @Nullable WorkloadKey unseen(boolean settled) {
    for (WorkloadKey object : new WorkloadKey[] {objectOf(scheduler), objectOf(operator)}) {
      if (!settled
          && object != null
          && (Frameworks.hasObjects(object.kind()) || needsAPeersSize(object))
          && seenTerms.apply(object) == null) {
        return object;
      }
    }
    return awaitsItsController() ? controller : null;
  }

  /** YuniKorn needs an application's task groups on only one of its pods. */
  private boolean needsAPeersSize(WorkloadKey group) {
    return group.kind().equals(Frameworks.YUNIKORN)
        && pod.annotations().containsKey(Frameworks.YUNIKORN_TASK_GROUP)
        && !pod.annotations().containsKey(Frameworks.YUNIKORN_SIZE);
  }

  private StatedSizes.@Nullable Statement statement() {
    String text = Framework.Key.annotation(Frameworks.YUNIKORN_SIZE).of(pod);
    if (text == null || scheduler == null || !scheduler.row().kind().equals(Frameworks.YUNIKORN)) {
      return null;
    }
    return new StatedSizes.Statement(
        scheduler.object(), isNumber(text) ? Integer.parseInt(text) : Terms.NOT_A_NUMBER);
  }

  /** Watches keep no order among themselves, and a controller can state a size or a queue. */
  private boolean awaitsItsController() {
    return controller != null
        && pod.status().node() == null
        && pod.owner() != null
        && pod.owner().builtIn()
        && WATCHED_CONTROLLERS.contains(controller.kind())
        && seenTerms.apply(controller) == null;
  }

  /** An object that was seen before may have been resized or replaced since. */
  private static @Nullable Refusal unreadable(
      List<WorkloadKey> sources, Collection<UnreadableKind> kinds) {
    for (UnreadableKind unreadable : kinds) {
      for (WorkloadKey source : sources) {
        if (source.kind().equals(unreadable.kind())) {
          return new Refusal(
              Reason.GROUP_UNREADABLE,
              "%s %s, since %s".formatted(source.kind(), source.name(), unreadable.cause()));
        }
      }
    }
    return null;
  }

  private Terms termsOf(WorkloadKey object) {
    return Objects.requireNonNullElse(seenTerms.apply(object), Terms.NONE);
  }

  /** A size belongs to the group that it was stated for, so a scheduler's group with one wins. */
  private @Nullable Match group(WorkloadKey byController) {
    if (scheduler != null && startable(sizeOf(scheduler), false) != null) {
      return scheduler;
    }
    // Replicas stay spread, and a controller's own size stays with its own pods.
    boolean keepsController = byController.isService() || sizeIn(controller) != null;
    return operator != null || keepsController ? operator : scheduler;
  }

  private @Nullable Match match(List<Framework> rows) {
    for (Framework row : rows) {
      String name = row.groupOf(pod);
      if (name != null) {
        return new Match(row, new WorkloadKey(pod.ref().namespace(), row.kind(), name, ""));
      }
    }
    return null;
  }

  private static @Nullable WorkloadKey objectOf(@Nullable Match match) {
    return match == null ? null : match.object();
  }

  private WorkloadKey workloadOf(Match match) {
    WorkloadKey object = match.object();
    String part = match.row().part();
    String name = part == null ? object.name() : object.name() + "-" + pod.labels().get(part);
    return new WorkloadKey(object.namespace(), object.kind(), name, WorkloadKey.RECOGNISED);
  }

  private @Nullable Size sizeOf(Match match) {
    if (match.row().kind().equals(Frameworks.YUNIKORN)
        && !pod.annotations().containsKey(Frameworks.YUNIKORN_TASK_GROUP)) {
      // A pod in no task group may be the one that creates those which are.
      return null;
    }
    Framework.Key key = match.row().size();
    String text = key == null ? null : key.of(pod);
    return key == null || text == null ? sizeIn(match.object()) : new Size(key.name(), text);
  }

  private @Nullable Size sizeIn(@Nullable WorkloadKey object) {
    int size = object == null ? 0 : termsOf(object).size();
    if (object != null && size == Terms.MISPLACED) {
      return new Size(object.kind() + " " + object.name(), Size.MISPLACED);
    }
    return object == null || size == 0
        ? null
        : new Size(
            "the size of " + object.kind() + " " + object.name(),
            size == Terms.NOT_A_NUMBER ? "not a number" : Integer.toString(size));
  }

  /** The part of a stated size that exists before any pod runs; null if that is no gang. */
  private @Nullable Size startable(@Nullable Size stated, boolean isDriver) {
    boolean tied = starts(Framework.Start.TIED_TO_WORKERS);
    boolean apart = (tied || starts(Framework.Start.APART)) && !operatorsTerms().together();
    if (stated == null || starts(Framework.Start.CREATES_WORKERS) || (apart && isDriver)) {
      return null;
    }
    if (!isNumber(stated.text())) {
      return stated;
    }
    int size = Integer.parseInt(stated.text());
    if (apart) {
      // A size that the workers can meet by themselves does not count the driver.
      int workers = operatorsTerms().largestStage();
      size = workers > 0 ? Math.min(size, workers) : size - 1;
    }
    // Other schedulers write 1 for "no gang". Here it would tie every pod's fate to the oldest.
    int least = apart && tied ? 1 : 2;
    return size >= least ? new Size(stated.source(), Integer.toString(size)) : null;
  }

  /** A size that spans stages is never met. A workload has one gang, so the largest stage is it. */
  private @Nullable Size inItsStage(@Nullable Size stated) {
    String role = pod.labels().get(Frameworks.JOBSET_ROLE);
    Integer stage = role == null ? null : operatorsTerms().stages().get(role);
    if (stated == null
        || stage == null
        || !isNumber(stated.text())
        || Integer.parseInt(stated.text()) <= stage) {
      return stated;
    }
    return stage > 1 && stage == operatorsTerms().largestStage()
        ? new Size("the size of replicated job " + role, stage.toString())
        : null;
  }

  private Terms operatorsTerms() {
    return operator == null ? Terms.NONE : termsOf(operator.object());
  }

  private static boolean isNumber(String text) {
    return NUMBER.matcher(text).matches();
  }

  private boolean starts(Framework.Start start) {
    return driver != null && driver.start() == start;
  }

  private List<String> queues(List<WorkloadKey> sources) {
    List<String> names = new ArrayList<>(0);
    for (List<Framework> rows : List.of(added, Frameworks.SCHEDULERS)) {
      for (Framework row : rows) {
        for (Framework.Key key : row.queue()) {
          String name = key.of(pod);
          // A key without a prefix, such as "queue", may mean anything on a stranger's pod.
          if (name != null && (key.name().contains("/") || row.groupOf(pod) != null)) {
            names.add(name);
          }
        }
      }
    }
    for (WorkloadKey source : sources) {
      String name = termsOf(source).queue();
      if (name != null) {
        names.add(name);
      }
    }
    return names.isEmpty() ? List.of() : names.stream().flatMap(Recognition::withLeaf).toList();
  }

  /** YuniKorn names a queue by its path. */
  private static Stream<String> withLeaf(String name) {
    return name.startsWith("root.")
        ? Stream.of(name, name.substring(name.lastIndexOf('.') + 1))
        : Stream.of(name);
  }
}
