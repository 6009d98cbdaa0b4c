import java.io.File;
import org.semanticweb.HermiT.Reasoner;
import org.semanticweb.owlapi.apibinding.OWLManager;
import org.semanticweb.owlapi.model.*;
import org.semanticweb.owlapi.util.SimpleIRIMapper;

/**
 * Opens a file as Protege does, and prints every class that HermiT puts each individual in.
 *
 * <p>Arguments: FILE, then the IRI and the file of each import.
 */
public class Types {
    public static void main(String[] arguments) throws Exception {
        OWLOntologyManager manager = OWLManager.createOWLOntologyManager();
        manager.clearIRIMappers();
        for (int n = 1; n < arguments.length; n += 2) {
            IRI file = IRI.create(new File(arguments[n + 1]));
            manager.addIRIMapper(new SimpleIRIMapper(IRI.create(arguments[n]), file));
        }
        OWLOntology ontology = manager.loadOntologyFromOntologyDocument(new File(arguments[0]));
        Reasoner hermit = new Reasoner(ontology);
        for (OWLNamedIndividual individual : ontology.getIndividualsInSignature(true)) {
            for (OWLClass type : hermit.getTypes(individual, false).getFlattened()) {
                System.out.println(individual.getIRI() + " " + type.getIRI());
            }
        }
    }
}
