/** How much a set of bookings takes at its fullest instant, and on its fullest day. */
@NullMarked
package dev.berth.core.reservations.calendar;

import org.jspecify.annotations.NullMarked;
