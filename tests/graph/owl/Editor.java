import java.io.File;
import java.io.FileOutputStream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.semanticweb.owlapi.apibinding.OWLManager;
import org.semanticweb.owlapi.formats.OWLXMLDocumentFormat;
import org.semanticweb.owlapi.formats.RDFXMLDocumentFormat;
import org.semanticweb.owlapi.formats.TurtleDocumentFormat;
import org.semanticweb.owlapi.model.*;
import org.semanticweb.owlapi.profiles.OWL2DLProfile;
import org.semanticweb.owlapi.util.OWLEntityRemover;
import org.w3c.dom.Element;

/**
 * Does what a person does in Protege, with the library inside it: opens a file through the
 * catalogue beside it, makes the edits given as arguments, and saves in three syntaxes.
 *
 * <p>Arguments: FILE SAVED-STEM, then any of: type S C, link S P O, unlink S P O, label S TEXT,
 * delete S. Prints each property that is an annotation, and each breach of OWL 2 DL.
 */
public class Editor {
    public static void main(String[] arguments) throws Exception {
        File file = new File(arguments[0]);
        OWLOntologyManager manager = OWLManager.createOWLOntologyManager();
        var entries = DocumentBuilderFactory.newInstance().newDocumentBuilder()
            .parse(new File(file.getParent(), "catalog-v001.xml")).getElementsByTagName("uri");
        manager.getIRIMappers().add((OWLOntologyIRIMapper) iri -> {
            for (int n = 0; n < entries.getLength(); n++) {
                Element entry = (Element) entries.item(n);
                if (entry.getAttribute("name").equals(iri.toString())) {
                    return IRI.create(new File(file.getParent(), entry.getAttribute("uri")));
                }
            }
            throw new IllegalStateException("not in the catalogue: " + iri);
        });
        OWLOntology ontology = manager.loadOntologyFromOntologyDocument(file);
        for (int n = 2; n < arguments.length; n++) {
            edit(ontology, manager.getOWLDataFactory(), arguments[n].split(" ", 4));
        }
        ontology.annotationPropertiesInSignature()
            .forEach(property -> System.out.println("annotation " + property.getIRI()));
        new OWL2DLProfile().checkOntology(ontology).getViolations()
            .forEach(violation -> System.out.println("breach " + violation));
        try (var turtle = new FileOutputStream(arguments[1] + ".ttl");
             var xml = new FileOutputStream(arguments[1] + ".rdf");
             var owl = new FileOutputStream(arguments[1] + ".owl")) {
            manager.saveOntology(ontology, new TurtleDocumentFormat(), turtle);
            manager.saveOntology(ontology, new RDFXMLDocumentFormat(), xml);
            manager.saveOntology(ontology, new OWLXMLDocumentFormat(), owl);
        }
    }

    static void edit(OWLOntology ontology, OWLDataFactory make, String[] words) {
        OWLNamedIndividual subject = make.getOWLNamedIndividual(words[1]);
        switch (words[0]) {
            case "type" -> ontology.add(make.getOWLDeclarationAxiom(subject),
                make.getOWLClassAssertionAxiom(make.getOWLClass(words[2]), subject));
            case "link" -> ontology.add(link(make, subject, words));
            case "unlink" -> ontology.remove(link(make, subject, words));
            case "label" -> {
                ontology.remove(ontology.annotationAssertionAxioms(subject.getIRI())
                    .filter(axiom -> axiom.getProperty().isLabel()).toList());
                ontology.add(make.getOWLAnnotationAssertionAxiom(
                    make.getRDFSLabel(), subject.getIRI(), make.getOWLLiteral(words[2], "en")));
            }
            case "delete" -> {
                var remover = new OWLEntityRemover(java.util.Set.of(ontology));
                subject.accept(remover);
                ontology.applyChanges(remover.getChanges());
            }
            default -> throw new IllegalArgumentException(words[0]);
        }
    }

    static OWLAxiom link(OWLDataFactory make, OWLNamedIndividual subject, String[] words) {
        return make.getOWLObjectPropertyAssertionAxiom(
            make.getOWLObjectProperty(words[2]), subject, make.getOWLNamedIndividual(words[3]));
    }
}
