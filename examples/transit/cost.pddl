; The least cost: 10 for a ride, 2 for a crossing, and 5 for boarding another line.
(define (domain transit)
  (:requirements :adl :action-costs)
  (:types stop line)
  (:predicates (at ?stop - stop)
               (on ?line - line) ; the line of the last ride
               (next ?line - line ?from ?to - stop)
               (facing ?from ?to - stop))
  (:functions (total-cost) - number)

  (:action ride
    :parameters (?line - line ?from ?to - stop)
    :precondition (and (at ?from) (next ?line ?from ?to))
    :effect (and (not (at ?from)) (at ?to)
                 (forall (?other - line) (not (on ?other))) (on ?line)
                 (increase (total-cost) 10)
                 (when (not (on ?line)) (increase (total-cost) 5))))

  (:action cross
    :parameters (?from ?to - stop)
    :precondition (and (at ?from) (facing ?from ?to))
    :effect (and (not (at ?from)) (at ?to) (increase (total-cost) 2))))
