import org.semanticweb.owlapi.apibinding.OWLManager;
import org.semanticweb.owlapi.model.*;

/** Prints, for each address, the numbers of classes and object property assertions there. */
public class Load {
    public static void main(String[] addresses) throws Exception {
        for (String address : addresses) {
            OWLOntology ontology =
                OWLManager.createOWLOntologyManager().loadOntology(IRI.create(address));
            System.out.println(ontology.classesInSignature().count() + " "
                + ontology.getAxiomCount(AxiomType.OBJECT_PROPERTY_ASSERTION));
        }
    }
}
