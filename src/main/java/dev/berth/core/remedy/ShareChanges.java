package dev.berth.core.remedy;

import dev.berth.core.eviction.RankSurvey;
import dev.berth.core.model.Resources;
import dev.berth.core.queue.Queue;
import dev.berth.core.queue.spec.Amount;
import dev.berth.core.queue.spec.NamespaceQueues;
import dev.berth.core.queue.spec.QueuePartitions;
import dev.berth.core.queue.spec.QueueSpec;
import dev.berth.core.state.graph.Account;
import dev.berth.core.state.graph.Unit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Changes of maximums and guarantees. */
record ShareChanges(Wait of) {
  private static final String MAX = "max";
  private static final String GUARANTEE = "guarantee";

  /** Room for the unit alone, then for the units ahead of it too, then for all that waits. */
  Ladder raiseMaximums() {
    return Ladder.of(
        Stream.<Function<Account, Resources>>of(
                account -> of.request(),
                account -> of.request().plus(aheadIn(account)),
                account -> of.request().max(account.waiting()))
            .map(this::raiseMaximumsFor));
  }

  private List<Change> raiseMaximumsFor(Function<Account, Resources> demand) {
    List<Change> changes = new ArrayList<>();
    for (Queue level : Wait.pathOf(of.queue())) {
      Resources total = level.account().planned().plus(demand.apply(level.account()));
      List<String> over = level.aboveMaximum(total, of.request()).names();
      if (!over.isEmpty()) {
        Change change = set("raise", MAX, level, only(over, total));
        Resources alone = only(over, level.account().planned().plus(of.request()));
        changes.add(
            alone.equals(only(over, total))
                ? change
                : new Change(change.text() + Change.FOR_OTHERS, change.command(), change.effect()));
      }
    }
    return changes;
  }

  private Resources aheadIn(Account account) {
    return of.ask().ranking().units().stream()
        .filter(unit -> unit.rank() < of.unit().rank() && account.contains(unit.account()))
        .map(unit -> Unit.requestsOf(unit.unplacedPods()))
        .reduce(Resources.NONE, Resources::plus);
  }

  /** What one pod may ask for, for the unit to fit under the maximums. */
  Map<String, Long> mostUnderMaximums() {
    Map<String, Long> most = new TreeMap<>();
    for (String resource : of.request().names()) {
      long ceiling = of.queue().ceilingOf(resource);
      if (of.request().get(resource) > ceiling && of.ask().pods().size() == 1) {
        most.put(resource, ceiling);
      }
    }
    return most;
  }

  /** Of devices first, since cpu and memory come with them. */
  Ladder raiseGuarantee() {
    if (of.unit().isEntitled()
        || !(of.edits().isDeclared(of.queue().name()) || of.queue().parent() == null)) {
      return Ladder.NONE;
    }
    Resources demand = RankSurvey.of(of.ask()).ownDemand();
    List<String> lacking =
        of.request().names().stream()
            .filter(name -> demand.get(name) > of.queue().guarantee().get(name))
            .toList();
    return Ladder.of(
        Stream.<Predicate<String>>of(Resources::isExtended, of.queue()::covers)
            .map(kind -> raiseGuaranteeTo(only(lacking.stream().filter(kind).toList(), demand))));
  }

  private List<Change> raiseGuaranteeTo(Resources amounts) {
    Resources more = amounts.shortfallIn(of.queue().guarantee());
    List<Change> changes = new ArrayList<>();
    for (Queue level : Wait.pathOf(of.queue())) {
      List<String> names =
          more.names().stream()
              .filter(name -> level.isLeaf() || level.spec().guarantee().containsKey(name))
              .toList();
      if (!names.isEmpty()) {
        Change change = set("raise", GUARANTEE, level, only(names, level.guarantee().plus(more)));
        String queue = level.name();
        changes.add(
            new Change(
                change.text(),
                change.command(),
                change.effect().andThen(edits -> edits.noteRaisedGuarantee(queue))));
      }
    }
    return changes;
  }

  /** Where more is guaranteed than there is, the other queue that uses most of it gives way. */
  Ladder lowerAnotherGuarantee() {
    Queue own = of.queue();
    List<Queue> others =
        Objects.requireNonNull(of.ask().queues().in(own.account().partition())).queues().stream()
            .filter(Queue::isLeaf)
            .toList();
    Resources excess =
        others.stream()
            .map(Queue::guarantee)
            .reduce(Resources.NONE, Resources::plus)
            .shortfallIn(own.capacity());
    if (!of.unit().isEntitled()) {
      return Ladder.NONE;
    }
    return Ladder.of(
        of.request().names().stream()
            .filter(name -> excess.get(name) > 0)
            .sorted(Comparator.comparing(name -> !Resources.isExtended(name)))
            .limit(1)
            .flatMap(
                name ->
                    others.stream()
                        .filter(
                            queue ->
                                !queue.equals(own) && queue.spec().guarantee().containsKey(name))
                        .filter(
                            queue ->
                                of.edits().isDeclared(queue.name())
                                    && queue.guarantee().get(name) > excess.get(name))
                        .max(Comparator.comparingLong(queue -> queue.account().usage().get(name)))
                        .map(
                            queue ->
                                List.of(
                                    set(
                                        "lower",
                                        GUARANTEE,
                                        queue,
                                        only(List.of(name), queue.guarantee().minus(excess)))))
                        .stream()));
  }

  private static Resources only(List<String> names, Resources amounts) {
    return Resources.of(names.stream().collect(Collectors.toMap(name -> name, amounts::get)));
  }

  private Change set(String verb, String field, Queue queue, Resources amounts) {
    Map<String, Amount> given = new TreeMap<>();
    amounts.names().forEach(name -> given.put(name, new Amount.Quantity(amounts.get(name))));
    String text =
        "%s the %s of queue %s to %s".formatted(verb, field, queue.account().title(), amounts);
    if (!queue.account().isInDefaultPartition()) {
      return inPartition(text, field, queue, given);
    }
    Queue parent = queue.parent();
    if (parent != null && !of.edits().isDeclared(queue.name())) {
      return new Patches(of)
          .ofQueue(
              "%s the max of each namespace under queue %s to %s"
                  .formatted(verb, parent.name(), amounts),
              parent.name(),
              "namespaceQueues.template.max",
              json(given),
              spec -> {
                NamespaceQueues template = Objects.requireNonNull(spec.namespaceQueues());
                return spec.with(
                    spec.submitters(),
                    new NamespaceQueues(
                        template.selector(),
                        template.guarantee(),
                        merged(template.max(), given),
                        template.maxPriority()));
              });
    }
    return new Patches(of)
        .ofQueue(
            text,
            queue.name(),
            field,
            json(given),
            spec ->
                field.equals(MAX)
                    ? spec.withShares(spec.guarantee(), merged(spec.max(), given))
                    : spec.withShares(merged(spec.guarantee(), given), spec.max()));
  }

  private Change inPartition(String text, String field, Queue queue, Map<String, Amount> given) {
    String partition = queue.account().partition();
    List<QueuePartitions.Share> listed =
        Objects.requireNonNullElse(queue.spec().partitions().listed(), List.of());
    int index = listed.stream().map(QueuePartitions.Share::name).toList().indexOf(partition);
    boolean isMax = field.equals(MAX);
    Map<String, Amount> all = merged(isMax ? queue.spec().max() : queue.spec().guarantee(), given);
    UnaryOperator<QueueSpec> edit =
        spec -> {
          QueueSpec there = spec.in(partition);
          return spec.with(
              spec.partitions()
                  .with(
                      new QueuePartitions.Share(
                          partition, isMax ? there.guarantee() : all, isMax ? all : there.max())));
        };
    String name = queue.name();
    return index < 0
        ? new Change(text, null, edits -> edits.editQueue(name, edit))
        : Patches.inList(
            text, name, "/spec/partitions/%d/%s".formatted(index, field), json(all), edit);
  }

  private static Map<String, Amount> merged(
      Map<String, Amount> present, Map<String, Amount> given) {
    Map<String, Amount> all = new TreeMap<>(present);
    all.putAll(given);
    return all;
  }

  private static String json(Map<String, Amount> amounts) {
    Map<String, String> texts = new TreeMap<>();
    amounts.forEach((resource, amount) -> texts.put(resource, amount.format(resource)));
    return Kubectl.object(texts);
  }
}
