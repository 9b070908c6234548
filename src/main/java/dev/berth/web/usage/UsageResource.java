package dev.berth.web.usage;

import dev.berth.core.usage.Span;
import dev.berth.core.usage.UsageQuery.By;
import dev.berth.core.usage.UsageSource;
import dev.berth.web.api.Api;
import dev.berth.web.api.ApiError;
import dev.berth.web.api.ApiResource;
import dev.berth.web.api.Parameters;
import dev.berth.web.api.Reader;
import dev.berth.web.api.Redaction;
import dev.berth.web.api.Viewer;
import dev.berth.web.wire.UsageAnswer;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.QueryParam;
import java.time.Instant;
import java.util.Objects;
import java.util.concurrent.Semaphore;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.jspecify.annotations.Nullable;

/** Who used what. */
@ApiResource
@ApplicationScoped
@Path(Api.ROOT)
public class UsageResource {
  /** A long period is slow to read, and the other routes must keep some of the API's turns. */
  private static final int MOST_AT_ONCE = 2;

  private final Semaphore turns = new Semaphore(MOST_AT_ONCE);
  private final Reader reader;
  private final Viewer viewer;

  UsageResource(Reader reader, Viewer viewer) {
    this.reader = reader;
    this.viewer = viewer;
  }

  @GET
  @Path("usage")
  @Operation(summary = "Resource-hours by queue, namespace or partition, for any period")
  public UsageAnswer getUsage(
      @Parameter(
              description =
                  "The start: a time ago such as 30d, a date or a time; else 7 days before the end")
          @QueryParam("since")
          @Nullable String since,
      @Parameter(description = "The end, in the same forms. A date is its first moment; else now")
          @QueryParam("until")
          @Nullable String until,
      @Parameter(
              description = "In place of since and until: this, last, or a month such as 2026-12")
          @QueryParam("month")
          @Nullable String month,
      @Parameter(
              description = "What the rows are; else queues",
              schema = @Schema(enumeration = {"queue", "namespace", "partition"}))
          @QueryParam("by")
          @Nullable String by,
      @Parameter(description = "Only the hours of this queue, and of those that were under it")
          @QueryParam("queue")
          @Nullable String queue,
      @Parameter(description = "Only those of this namespace") @QueryParam("namespace")
          @Nullable String namespace,
      @Parameter(description = "Only those in this partition") @QueryParam("partition")
          @Nullable String partition,
      @Parameter(
              description =
                  "Only those of this resource. gpu stands for nvidia.com/gpu and its like")
          @QueryParam("resource")
          @Nullable String resource) {
    viewer.require(namespace);
    By rows =
        Objects.requireNonNullElse(
            Parameters.choice("by", by, By.values(), Answers::nameOf), By.QUEUE);
    Instant now = Instant.now();
    Span period;
    try {
      period = new Periods(now, "").read(since, until, month);
    } catch (IllegalArgumentException wrong) {
      throw new ApiError(400, String.valueOf(wrong.getMessage()));
    }
    reader.requireLeader();
    if (!turns.tryAcquire()) {
      throw new ApiError(
          429, "Berth is adding up " + MOST_AT_ONCE + " periods already. Ask again shortly");
    }
    try {
      Scope.Filter filter = new Scope.Filter(queue, namespace, partition, resource);
      return Answers.of(reader.source().usage(), period, now, rows, filter, new Redaction(viewer));
    } catch (UsageSource.Unavailable unavailable) {
      throw new ApiError(503, String.valueOf(unavailable.getMessage()));
    } finally {
      turns.release();
    }
  }
}
