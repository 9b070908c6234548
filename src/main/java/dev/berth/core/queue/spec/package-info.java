/** Queues and Reservations as they are declared, and what makes them valid. */
@NullMarked
package dev.berth.core.queue.spec;

import org.jspecify.annotations.NullMarked;
