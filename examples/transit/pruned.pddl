; The fewest moves, never changing to a line that goes where the present one goes next.
; Such a change can always wait one more stop, so no trip gets longer.
(define (domain transit)
  (:requirements :adl)
  (:types stop line)
  (:predicates (at ?stop - stop)
               (on ?line - line) ; the line of the last ride
               (next ?line - line ?from ?to - stop)
               (facing ?from ?to - stop))

  (:action ride
    :parameters (?line - line ?from ?to - stop)
    :precondition (and (at ?from) (next ?line ?from ?to)
                       (forall (?other - line)
                         (imply (and (on ?other) (next ?other ?from ?to)) (= ?other ?line))))
    :effect (and (not (at ?from)) (at ?to)
                 (forall (?other - line) (not (on ?other))) (on ?line)))

  (:action cross
    :parameters (?from ?to - stop)
    :precondition (and (at ?from) (facing ?from ?to))
    :effect (and (not (at ?from)) (at ?to))))
