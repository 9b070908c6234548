package dev.berth.extender;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.berth.core.decision.Reason;
import dev.berth.core.verbs.FilterResult;
import dev.berth.extender.Requests.Offer;
import dev.berth.extender.Requests.Proposal;
import dev.berth.extender.Wire.FilterReply;
import dev.berth.kube.loop.PlannerLoop;
import dev.berth.kube.translate.PodTranslator;
import dev.berth.metrics.Metrics;
import dev.berth.metrics.Metrics.Verb;
import dev.berth.metrics.Metrics.VerbFailure;
import java.net.HttpURLConnection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jboss.logging.Logger;

/**
 * Filter, prioritize and preempt. When no planner gives an answer, here or on the leader, a managed
 * pod is refused and any other is left to kube-scheduler, which calls an extender for the pods of
 * all its profiles. No thread waits for the planner.
 */
class Verbs {
  private static final Logger LOG = Logger.getLogger(Verbs.class);

  /** An HTTP status, and a body to be sent as JSON. */
  record Reply(int status, Object body) {}

  private final Supplier<PlannerLoop> loop;
  private final Forwarder forwarder;
  private final Requests requests;
  private final Metrics metrics;

  Verbs(Supplier<PlannerLoop> loop, Forwarder forwarder, PodTranslator pods, Metrics metrics) {
    this.loop = loop;
    this.forwarder = forwarder;
    this.requests = new Requests(pods);
    this.metrics = metrics;
  }

  CompletableFuture<Reply> answer(Call call) {
    long start = System.nanoTime();
    try {
      CompletableFuture<Object> body =
          switch (call.verb()) {
            case FILTER -> filter(call);
            case PRIORITIZE -> prioritize(call);
            case PREEMPT -> preempt(call);
          };
      return body.thenApply(
          reply -> {
            metrics.answered(call.verb(), System.nanoTime() - start);
            return new Reply(HttpURLConnection.HTTP_OK, reply);
          });
    } catch (MalformedRequest malformed) {
      String message = countRefusal(call.verb(), malformed);
      // kube-scheduler discards the body of any status but 200, and only filter has an Error field.
      return completedFuture(
          call.verb() == Verb.FILTER
              ? new Reply(HttpURLConnection.HTTP_OK, new FilterReply(null, null, null, message))
              : new Reply(HttpURLConnection.HTTP_BAD_REQUEST, new Wire.Problem(message)));
    }
  }

  /** The reply to a request whose body is not read to its end. */
  Reply tooLarge(Verb verb) {
    return new Reply(
        HttpURLConnection.HTTP_ENTITY_TOO_LARGE,
        new Wire.Problem(countRefusal(verb, RequestLimits.tooLarge())));
  }

  private String countRefusal(Verb verb, MalformedRequest malformed) {
    metrics.failed(verb, VerbFailure.MALFORMED);
    LOG.warnf("Refused a call of %s: %s", verb.label(), malformed.getMessage());
    return requireNonNull(malformed.getMessage());
  }

  private CompletableFuture<Object> filter(Call call) throws MalformedRequest {
    Offer offer = requests.offer(call.body());
    if (!offer.pod().managed()) {
      return completedFuture(
          Replies.filter(offer, new FilterResult(offer.nodes(), Reason.FREE_ROOM)));
    }
    return askTheLeader(
        call,
        here ->
            here.ask(here.about(offer.pod(), (planner, pod) -> planner.filter(pod, offer.nodes()))),
        new FilterResult(List.of(), Reason.PLANNING),
        result -> Replies.filter(offer, result));
  }

  private CompletableFuture<Object> prioritize(Call call) throws MalformedRequest {
    Offer offer = requests.offer(call.body());
    int[] flat = new int[offer.nodes().size()];
    if (!offer.pod().managed()) {
      return completedFuture(Replies.prioritize(offer, flat));
    }
    return askTheLeader(
        call,
        here ->
            here.ask(
                here.about(offer.pod(), (planner, pod) -> planner.prioritize(pod, offer.nodes()))),
        flat,
        scores -> Replies.prioritize(offer, scores));
  }

  private CompletableFuture<Object> preempt(Call call) throws MalformedRequest {
    Proposal proposal = requests.proposal(call.body());
    return askTheLeader(
        call,
        here ->
            here.askPreempt(
                here.about(
                    proposal.pod(), (planner, pod) -> planner.preempt(pod, proposal.candidates()))),
        proposal.pod().managed() ? List.of() : proposal.candidates(),
        Replies::preempt);
  }

  private <T> CompletableFuture<Object> askTheLeader(
      Call call,
      Function<PlannerLoop, CompletableFuture<Optional<T>>> question,
      T unanswered,
      Function<T, Object> wording) {
    Supplier<Object> fallback =
        () -> {
          metrics.failed(call.verb(), VerbFailure.UNANSWERED);
          return wording.apply(unanswered);
        };
    return (call.forwarded() ? Forwarder.NOWHERE : forwarder)
        .forward(call)
        .<Optional<?>>thenApply(reply -> reply)
        .exceptionally(lost -> Optional.of(whenLost(call.verb(), fallback.get())))
        .thenCompose(
            reply ->
                reply.isPresent()
                    ? CompletableFuture.<Object>completedFuture(reply.get())
                    : question
                        .apply(loop.get())
                        .thenApply(answer -> answer.map(wording).orElseGet(fallback)));
  }

  /**
   * The leader may have passed the pod, and then would not wake it. After an error kube-scheduler
   * tries again by itself.
   */
  private static Object whenLost(Verb verb, Object unanswered) {
    return verb == Verb.FILTER
        ? new FilterReply(null, null, null, "berth: the leader did not answer")
        : unanswered;
  }
}
